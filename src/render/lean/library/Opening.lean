-- Written by probcert for Lean 4.33, with no library but Lean's own. Check it with `lean FILE`.
-- A theorem is checked if `#print axioms` lists nothing but propext, Classical.choice and Quot.sound.
-- The certificate's own names end in a prime. Its definitions and theorems come last.
set_option autoImplicit false
set_option maxRecDepth 10000
set_option Elab.async false
set_option linter.all false
set_option backward.match.sparseCases false
noncomputable section
namespace Probcert
