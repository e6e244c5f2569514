/-! ## Terms -/

/-- Beneath `grad`: the number of a param, and its value with slope 1 in one coordinate. -/
abbrev Direction := Option (Nat × Value)

/-- The draws made so far, and how each came out. -/
abbrev Outcome := List Value × List Value

def noDraws : Outcome := ([], [])

def Term := Direction → Outcome → Result Value

namespace Term

def of (v : Value) : Term := fun _ _ => ok v
def label (name : String) := of (.named name)
def rational (q : Rat) := of (.of q)
def yes := of (.truth true)
def no := of (.truth false)

def apply₁ (f : Value → Result Value) (x : Term) : Term := fun d ω => do f (← x d ω)
def apply₂ (f : Value → Value → Result Value) (x y : Term) : Term := fun d ω => do f (← x d ω) (← y d ω)
def applyAll (f : List Value → Result Value) (xs : List Term) : Term := fun d ω => do f (← each (· d ω) xs)

instance {n} : OfNat Term n := ⟨of (.of n)⟩
instance : Add Term := ⟨apply₂ Value.add⟩
instance : Mul Term := ⟨apply₂ Value.mul⟩
instance : Neg Term := ⟨apply₁ (Value.map (ok ·.neg))⟩
instance : Sub Term := ⟨apply₂ (Value.byKey fun a b => ok (a.add b.neg))⟩
instance : Div Term := ⟨apply₂ (Value.byKey Number.div)⟩
def pow := apply₂ (Value.byKey Number.pow)
def log := apply₁ (Value.map Number.log)
def exp := apply₁ (Value.map Number.exp)
def sqrt := apply₁ (Value.map Number.sqrt)
def abs := apply₁ (Value.map fun a => a.max a.neg)
def floor := apply₁ (Value.map Number.floor)
def choose := apply₂ (Value.byKey Number.choose)
def smaller := apply₂ (Value.byKey Number.min)
def larger := apply₂ (Value.byKey Number.max)
def detach := apply₁ (Value.map (ok ⟨·.value, none⟩))

/-! ### Conditions -/

def branch (c x y : Term) : Term := fun d ω => do bif ← (← c d ω).asTruth then x d ω else y d ω
def negation (p : Term) := branch p no yes
def comparison (accept : Ordering → Bool) := apply₂ fun a b => .truth <$> a.compares accept b

scoped infixr:35 " and? " => fun p q => branch p q no
scoped infixr:30 " or? " => fun p q => branch p yes q
scoped infix:50 " =? " => comparison Ordering.isEq
scoped infix:50 " ≠? " => fun x y => negation (comparison Ordering.isEq x y)
scoped infix:50 " <? " => comparison Ordering.isLT
scoped infix:50 " ≤? " => comparison Ordering.isLE
scoped infix:50 " >? " => comparison Ordering.isGT
scoped infix:50 " ≥? " => comparison Ordering.isGE

def member := apply₂ fun x domain => do .truth <$> x.among (← domain.members)

def isUndefined (x : Term) : Term := fun d ω =>
  bif d.isSome then unknown else
  match x d ω with
  | undefined => ok (.truth true)
  | result => do let _ ← result; ok (.truth false)

/-! ### Collections -/

def tuple := applyAll (ok ∘ .tuple)
def setOf := applyAll fun l => .set <$> Value.distinct l
def table (pairs : List (Term × Term)) : Term := fun d ω => do
  Value.tabulate (← each (·.1 d ω) pairs) (← each (·.2 d ω) pairs)
def range := apply₂ fun low high => do
  let low ← (← low.asNumber).whole
  let high ← (← high.asNumber).whole
  ok (.set ((List.range (high + 1 - low).toNat).map fun (n : Nat) => .of (low + n : Int)))
def lookup := apply₂ Value.lookup
scoped notation:max t "⟦" key "⟧" => lookup t key
def keys := apply₁ fun t => do .set <$> Value.distinct (← t.keys)
def distinct := apply₁ fun t => do .set <$> Value.distinct (← t.members)
def concat := apply₁ fun t => do ok (.tuple (← each Value.members (← t.members)).flatten)
def tabulate := apply₁ fun t => do
  let pairs ← each (fun | .tuple [key, entry] => ok (key, entry) | _ => unknown) (← t.members)
  Value.tabulate (pairs.map (·.1)) (pairs.map (·.2))
def leaves := apply₁ fun t => do
  let all ← t.leaves nesting
  ok (.table (all.map (.tuple ·.1)) (all.map (·.2)))
def sorted := apply₁ fun t => do
  ok (.tuple ((← reduce (Value.insertBy Number.compare) [] (← each Value.asNumber (← t.members))).map .number))
def sublists : List Value → Nat → List (List Value)
  | _, 0 => [[]]
  | [], _ => []
  | a :: rest, n + 1 => (sublists rest n).map (a :: ·) ++ sublists rest (n + 1)
def subsets := apply₂ fun t size => do
  let .ofNat size ← (← size.asNumber).whole | unknown
  ok (.set ((sublists (← Value.distinct (← t.members)) size).map .set))

/-! ### Folds: `sumOf domain fun x => body`, or `sumOf (those domain fun x => condition) ...` -/

def those (domain : Term) (condition : Term → Term) : Term := fun d ω => do
  let kept (x : Value) := do ok (bif ← (← condition (of x) d ω).asTruth then [x] else [])
  ok (.tuple (← each kept (← (← domain d ω).members)).flatten)

def fold (f : List Value → List Value → Result Value) (domain : Term) (body : Term → Term) : Term :=
  fun d ω => do
    let members ← (← domain d ω).members
    f members (← each (fun x => body (of x) d ω) members)

/-- A kink between two entries is not yet one of the best entry. -/
def best {α} (better : α → α → Result α) : List α → Result α
  | [] => undefined
  | first :: rest => match reduce better first rest with
    | undefined => unknown
    | result => result

def sumOf := fold fun _ => Value.total
def prodOf := fold fun _ => reduce Value.mul (.of 1)
def meanOf := fold fun _ l => do Value.byKey Number.div (← Value.total l) (.of l.length)
def minOf := fold fun _ => best (Value.byKey Number.min)
def maxOf := fold fun _ => best (Value.byKey Number.max)
def argmaxOf := fold fun members l => do
  let better (a b : Value × Number) := do ok (bif (← b.2.compare a.2).isGT then b else a)
  ok (← best better (members.zip (← each Value.asNumber l))).1
def allOf := fold fun _ l => do ok (.truth ((← each Value.asTruth l).all id))
def anyOf := fold fun _ l => do ok (.truth ((← each Value.asTruth l).any id))
def tableOf := fold Value.tabulate
def listOf := fold fun _ l => ok (.tuple l)

/-! ### Definitions -/

/-- An argument that is evaluated before the call, so that no `E` or `grad` in the body reaches it. -/
def evaluated (x : Term) (body : Term → Term) : Term := fun d ω => do body (of (← x d ω)) d ω

/-- A term that reads no draw, so that Lean works it out once. If it did read one it would have no value. -/
def steady (x : Term) : Term := fun d _ => x d noDraws

def index (x domain : Term) (body : Term → Term) : Term :=
  evaluated x fun x => branch (steady (member x domain)) (body x) fun _ _ => undefined

class Unknown (α : Type) where value : α
instance : Unknown Term := ⟨fun _ _ => unknown⟩
instance {α} [Unknown α] : Unknown (Term → α) := ⟨fun _ => Unknown.value⟩
def recursive {α} [Unknown α] (body : α → α) : α := Nat.repeat body 1000 Unknown.value

/-! ### Probability -/

/-- The draw with this number and these indices. -/
def draw (number : Nat) (indices : List Term) (law : Term) : Term := fun d ω => do
  let name := Value.tuple (.label number :: (← each (· d ω) indices))
  match ← name.find ω.1 ω.2 with
  | some value => ok value
  | none => .needs name (← (← law d ω).asLaw)

/-- The tree of the draws that `x` reads: `leaf` gets each value of `x`, and `node` each draw's law,
with a result in place of each outcome. -/
def explore {α} (leaf : Value → Result α) (node : List (Result α × Number) → Result α) (x : Outcome → Result Value) :
    Nat → Outcome → Result α
  | 0, _ => unknown
  | fuel + 1, ω =>
    match x ω with
    | .needs name law =>
      node (law.map fun (value, mass) => (explore leaf node x fuel (name :: ω.1, value :: ω.2), mass))
    | result => result >>= leaf

/-- The sum, over the outcomes of positive mass, of mass times value. -/
def E (x : Term) : Term := fun d _ =>
  let weighted (outcome : Result Value × Number) := do Value.mul (.number outcome.2) (← outcome.1)
  explore ok (fun law => do Value.total (← each weighted (Value.possible law))) (x d) 100 noDraws

/-- The table of the masses of `x`. It lists a value that has probability 0 too. -/
def law (x : Term) : Term := fun d _ => do
  let weighted : Result (List (Value × Number)) × Number → Result (List (Value × Number))
    | (undefined, mass) => bif mass.value.is 0 then ok [] else undefined
    | (result, mass) => do ok ((← result).map fun (value, own) => (value, mass.mul own))
  let node law := do ok (← each weighted law).flatten
  Value.ofLaw (← explore (fun value => ok [(value, Number.of 1)]) node (x d) 100 noDraws) true

/-- The condition is true on every outcome of positive mass. -/
def surely (p : Term) : Term := fun d _ =>
  .truth <$> explore Value.asTruth (fun law => do ok ((← each (·.1) (Value.possible law)).all id)) (p d) 100 noDraws

/-! ### Gradients -/

def param (number : Nat) (value : Term) : Term := fun d _ =>
  match d with
  | some (varied, moving) => bif varied.beq number then ok moving else value d noDraws
  | none => value d noDraws

/-- A value shaped like `shape`, with `f` of the positions that lead to each number. -/
def likeShape : Nat → Value → (List Nat → Result Value) → Result Value
  | 0, _, _ => unknown
  | depth + 1, shape, f =>
    match shape.parts with
    | none => f []
    | some (entries, like) =>
      like <$> each (fun (entry, n) => likeShape depth entry fun path => f (n :: path)) entries.zipIdx

def varied : List Nat → Value → Value
  | [], .number x => .number ⟨x.value, some (.rational 1)⟩
  | [], v => v
  | n :: path, v => (v.parts.map fun (entries, like) => like (entries.modify n (varied path))).getD v

def slopeAt : List Nat → Value → Result Value
  | [], v => do ok (.number ⟨(← v.asNumber).slope.getD (.rational 0), none⟩)
  | n :: path, v => do slopeAt path (← known (← known v.parts).1[n]?)

/-- For each number in `x`, its slope along each coordinate of a param. There is no second derivative. -/
def grad (number : Nat) (param x : Term) : Term := fun d ω =>
  bif d.isSome then unknown else do
    let point ← param none noDraws
    likeShape nesting (← x none ω) fun entry => likeShape nesting point fun coordinate =>
      match x (some (number, varied coordinate point)) ω with
      | .needs .. => unknown
      | result => result >>= slopeAt entry

/-! ### Statements -/

def verdict (p : Term) : Option Bool :=
  match p none noDraws with
  | ok (.truth b) => some b
  | undefined => some false
  | _ => none

/-- The condition is defined and true. -/
abbrev Holds (p : Term) : Prop := verdict p = some true

/-- The condition is false or undefined. -/
abbrev Fails (p : Term) : Prop := verdict p = some false

end Term
