/-! ## Values -/

/-- A number, and its derivative if it moves with the coordinate that an enclosing `grad` varies. -/
structure Number where
  value : Exact
  slope : Option Exact := none

inductive Value
  | number (x : Number)
  | truth (b : Bool)
  | label (n : Nat)
  | tuple (entries : List Value)
  | set (members : List Value)
  | table (keys entries : List Value)

inductive Result (α : Type)
  | ok (a : α)
  /-- There is no value: a division by 0, a missing key, a kink. -/
  | undefined
  /-- These definitions do not say. Nothing is concluded from it. -/
  | unknown
  /-- The value depends on a draw that has not been made, which has this law. -/
  | needs (draw : Value) (law : List (Value × Number))

open Result (ok undefined unknown)

-- Lean's kernel evaluates `rec` faster than `match`, so the busiest definitions are written with it.
instance : Monad Result where
  pure := ok
  bind r f := r.rec f undefined unknown .needs

def known {α} : Option α → Result α
  | some a => ok a
  | none => unknown

def each {α β} (f : α → Result β) (l : List α) : Result (List β) :=
  l.rec (ok []) fun a _ later => do let b ← f a; let bs ← later; ok (b :: bs)

def reduce {α β} (f : β → α → Result β) (start : β) (l : List α) : Result β :=
  l.rec (motive := fun _ => β → Result β) ok (fun a _ later total => f total a >>= later) start

/-! ### Arithmetic, with the rules of differentiation -/
namespace Number

def of (q : Rat) : Number := ⟨.rational q, none⟩

def addSlopes : Option Exact → Option Exact → Option Exact
  | none, s => s
  | s, none => s
  | some s, some t => some (s.add t)

def add (a b : Number) : Number := ⟨a.value.add b.value, addSlopes a.slope b.slope⟩
def neg (a : Number) : Number := ⟨a.value.neg, a.slope.map .neg⟩
def mul (a b : Number) : Number :=
  ⟨a.value.mul b.value, addSlopes (a.slope.map b.value.mul) (b.slope.map a.value.mul)⟩

/-- The chain rule: `f a`, from the value and the derivative of `f` there. -/
def chain (a : Number) (value derivative : Exact) : Number := ⟨value, a.slope.map derivative.mul⟩

/-- The sign, which must be the same nearby. -/
def sign (a : Number) : Result Ordering :=
  match a.value.sign, a.slope with
  | some .eq, some slope => if slope.sign = some .lt ∨ slope.sign = some .gt then undefined else unknown
  | sign, _ => known sign

def compare (a b : Number) : Result Ordering := (a.add b.neg).sign

def inverse (a : Number) : Result Number :=
  bif a.value.is 0 then undefined else do
    let r ← known a.value.inverse
    ok (a.chain r (r.mul r).neg)

def div (a b : Number) : Result Number := do ok (a.mul (← b.inverse))

def exp (a : Number) : Result Number := do let e ← known a.value.exp; ok (a.chain e e)

def log (a : Number) : Result Number := do
  let .gt ← known a.value.sign | undefined
  ok (a.chain (← known a.value.log) (← known a.value.inverse))

def sqrt (a : Number) : Result Number := do
  match ← a.sign with
  | .lt => undefined
  | .eq => ok a
  | .gt => let r ← known a.value.sqrt; ok (a.chain r (← known (r.add r).inverse))

def whole : Number → Result Int
  | ⟨.rational q, none⟩ => if q.den = 1 then ok q.num else undefined
  | _ => unknown

def power (a : Number) : Nat → Number
  | 0 => of 1
  | n + 1 => (a.power n).mul a

def pow (a b : Number) : Result Number :=
  match b.whole with
  | ok (.ofNat n) => ok (a.power n)
  | ok (.negSucc n) => (a.power (n + 1)).inverse
  | _ => do
    let .gt ← a.sign | unknown
    match (b.add b).whole with
    | ok (.ofNat n) => ok ((← a.sqrt).power n)
    | _ => (b.mul (← a.log)).exp

/-- A tie is no kink if the slopes agree too. -/
def max (a b : Number) : Result Number :=
  let gap := a.add b.neg
  bif gap.value.is 0 && gap.slope.all (·.is 0) then ok ⟨a.value, a.slope.or b.slope⟩
  else do ok (bif (← gap.sign).isLT then b else a)

def min (a b : Number) : Result Number := do ok (← max a.neg b.neg).neg

def floor (a : Number) : Result Number := do
  let n := of (← known a.value.bounds).1.floor
  bif (← a.compare n).isGE && (← a.compare (n.add (of 1))).isLT then ok n else unknown

def choose (a b : Number) : Result Number := do
  let n ← a.whole
  let k ← b.whole
  if n < 0 then undefined else if k < 0 then ok (of 0)
  else ok (of ((List.range k.toNat).foldl (fun c i => c * (n.toNat - i) / (i + 1)) 1 : Nat))

end Number

/-! ### Tuples, sets and tables. A recursion into a value goes at most `nesting` deep. -/

def nesting := 16

namespace Value

def of (q : Rat) : Value := number (.of q)

/-- A label of up to 100 bytes, as a number that sorts as its name does. -/
def named (name : String) : Value :=
  label (name.toByteArray.data.toList.foldr (fun byte code => byte.toNat <<< 800 + code >>> 8) 0)

def asNumber : Value → Result Number
  | number x => ok x
  | _ => unknown

def asTruth : Value → Result Bool
  | truth b => ok b
  | _ => unknown

/-- What a `for` meets. -/
def members : Value → Result (List Value)
  | tuple l | set l | table l _ => ok l
  | _ => unknown

def positions (l : List Value) : List Value := (List.range l.length).map fun (n : Nat) => of n

def keys : Value → Result (List Value)
  | tuple l => ok (positions l)
  | v => v.members

def lexical (order : Value → Value → Result Ordering) (as : List Value) : List Value → Result Ordering :=
  as.rec (fun bs => ok (bs.rec .eq fun _ _ _ => .lt)) fun a _ later bs => bs.rec (ok .gt) fun b rest _ =>
    order a b >>= fun side => side.rec (ok .lt) (later rest) (ok .gt)

def kind : Value → Nat
  | number _ => 0 | truth _ => 1 | label _ => 2 | tuple _ => 3 | set _ => 4 | table .. => 5

/-- Inserts into an ascending list, after any entries that tie. -/
def insertBy {α} (order : α → α → Result Ordering) : List α → α → Result (List α)
  | [], a => ok [a]
  | b :: rest, a => do bif (← order a b).isLT then ok (a :: b :: rest) else do ok (b :: (← insertBy order rest a))

/-- The order of keys. Two are the same key if they tie. Sets and tables must list theirs alike. -/
def order : Value → Value → Result Ordering :=
  nesting.rec (fun _ _ => unknown) fun _ order a b =>
    match a, b with
    | label m, label n => ok (bif m.beq n then .eq else bif m.ble n then .lt else .gt)
    | number ⟨.rational p, none⟩, number ⟨.rational q, none⟩ => ok (compare (p.num * q.den) (q.num * p.den))
    | number _, number _ => unknown
    | truth p, truth q => ok (compare p q)
    | tuple as, tuple bs =>
      bif as.length.beq bs.length then lexical order as bs else ok (compare as.length bs.length)
    | set as, set bs => do
      let sort := reduce (insertBy order) []
      lexical order (← sort as) (← sort bs)
    | table ks as, table ls bs => do
      let .eq ← lexical order ks ls | unknown
      lexical order as bs
    | _, _ => ok (compare a.kind b.kind)

def find {α} (key : Value) (keys : List Value) : List α → Result (Option α) :=
  keys.rec (fun _ => ok none) fun k _ later entries => entries.rec (ok none) fun a rest _ =>
    order key k >>= fun side => side.rec (later rest) (ok (some a)) (later rest)

def among (key : Value) (keys : List Value) : Result Bool := do ok (← find key keys keys).isSome

def distinct : List Value → Result (List Value) :=
  reduce (fun seen key => do ok (bif ← among key seen then seen else seen ++ [key])) []

def lookup (t key : Value) : Result Value := do
  let found ← match t with
    | table keys entries => find key keys entries
    | tuple entries => find key (positions entries) entries
    | set members => find key members members
    | _ => unknown
  match found with
  | some entry => ok entry
  | none => undefined

def tabulate (keys entries : List Value) : Result Value := do
  bif (← distinct keys).length.beq keys.length then ok (table keys entries) else unknown

/-- The entries of a table or tuple, and the way to make one like it from others. -/
def parts : Value → Option (List Value × (List Value → Value))
  | table keys entries => some (entries, table keys)
  | tuple entries => some (entries, tuple)
  | _ => none

/-- The entries of two values side by side. What is not a table or tuple goes with every entry. -/
def align : Value → Value → Result (List (Value × Value) × (List Value → Value))
  | table ks as, table ls bs =>
    bif ks.length.beq ls.length then do
      let some bs := (← each (find · ls bs) ks).mapM id | unknown
      ok (as.zip bs, table ks)
    else unknown
  | tuple as, tuple bs => bif as.length.beq bs.length then ok (as.zip bs, tuple) else unknown
  | a, b =>
    match a.parts, b.parts with
    | some (as, like), none => ok (as.map (·, b), like)
    | none, some (bs, like) => ok (bs.map (a, ·), like)
    | _, _ => unknown

def byKeyWithin (f : Number → Number → Result Number) : Nat → Value → Value → Result Value
  | 0, _, _ => unknown
  | depth + 1, a, b => do
    if let (number x, number y) := (a, b) then return number (← f x y)
    let (pairs, like) ← align a b
    ok (like (← each (fun pair => byKeyWithin f depth pair.1 pair.2) pairs))

/-- Arithmetic acts key by key. -/
def byKey (f : Number → Number → Result Number) : Value → Value → Result Value
  | number x, number y => do ok (number (← f x y))
  | a, b => byKeyWithin f nesting a b

def map (f : Number → Result Number) (a : Value) : Result Value := byKey (fun x _ => f x) a (of 0)
def add := byKey fun x y => ok (x.add y)
def mul := byKey fun x y => ok (x.mul y)

def total : List Value → Result Value
  | [] => ok (of 0)
  | first :: rest => reduce add first rest

/-- Whether at every key the two are ordered in a way that `accept` allows. -/
def comparesWithin (accept : Ordering → Bool) : Nat → Value → Value → Result Bool
  | 0, _, _ => unknown
  | depth + 1, a, b =>
    let isEquation := accept .eq && !accept .lt && !accept .gt
    let everywhere := do
      ok ((← each (fun pair => comparesWithin accept depth pair.1 pair.2) (← align a b).1).all id)
    match a, b with
    | number x, number y => do ok (accept (← x.compare y))
    | table .., _ | _, table .. => everywhere
    | tuple as, tuple bs => bif !isEquation then unknown else bif as.length.beq bs.length then everywhere else ok false
    | label _, _ | _, label _ | truth _, truth _ | set _, set _ =>
      bif isEquation then do ok (← order a b).isEq else unknown
    | _, _ => unknown

def compares (accept : Ordering → Bool) := comparesWithin accept nesting

/-- Each entry that is no table or tuple, with the keys that lead to it. -/
def leaves : Nat → Value → Result (List (List Value × Value))
  | 0, _ => unknown
  | depth + 1, v => do
    let some (entries, _) := v.parts | ok [([], v)]
    let within (pair : Value × Value) := do
      ok ((← leaves depth pair.2).map fun leaf => (pair.1 :: leaf.1, leaf.2))
    ok (← each within ((← v.keys).zip entries)).flatten

/-- The outcomes and masses of a law, which must be nonnegative and sum to 1, here and nearby. -/
def checkLaw {α} (law : List (α × Number)) : Result (List (α × Number)) := do
  let signs ← each (·.2.sign) law
  let total := law.foldl (·.add ·.2) (Number.of 0)
  bif signs.all (·.isGE) && total.value.is 1 && total.slope.all (·.is 0) then ok law else unknown

def asLaw : Value → Result (List (Value × Number))
  | table keys masses => do checkLaw (keys.zip (← each asNumber masses))
  | _ => unknown

def possible {α} (law : List (α × Number)) := law.filter fun outcome => !outcome.2.value.is 0

/-- The table of masses, with those of equal outcomes added. -/
def ofLaw (law : List (Value × Number)) (sorted : Bool) : Result Value := do
  let rec insert (outcome : Value × Number) : List (Value × Number) → Result (List (Value × Number))
    | [] => ok [outcome]
    | first :: rest => do
      let side ← order outcome.1 first.1
      bif side.isEq then ok ((first.1, first.2.add outcome.2) :: rest)
      else bif sorted && side.isLT then ok (outcome :: first :: rest)
      else do ok (first :: (← insert outcome rest))
  let merged ← reduce (fun law outcome => insert outcome law) [] law
  ok (table (merged.map (·.1)) (merged.map (number ·.2)))

end Value
