//! The start of a companion: the entry's pins, its formulas by number, and the symbols to bind.

use indexmap::IndexSet;

use super::pins;
use crate::audit::entry::{Entry, Role};
use crate::audit::formula::chains::chains;
use crate::audit::formula::layout;
use crate::audit::formula::notation;
use crate::audit::formula::reader::{Names, Reader, Unread};
use crate::diagnostic::printable;
use crate::text::on_one_line;

const MODEL: &str = "\
# The model: `let`, `given`, `policy`, `draw`, `mdp`. A symbol that is spelt like a name here, such as
# \\gamma, s_0, R_i or r(y), needs no notation. Bind the others; `#x` is a hole, as in
# notation $\\mathbb E_\\mu[#x]$ = E[x]
";

const COVERS: &str = "\
# Each relation in a passage is proved as it stands, unless a row of its cover names it:
#   claim @2 where @1     claim @3 = E[X]     refute @4     skip @5 \"why\"
";

fn one_line(text: &str) -> String {
    printable(&on_one_line(text))
}

/// The first symbol without a meaning on each side of a relation.
fn unbound(entry: &Entry) -> IndexSet<String> {
    let (names, mut symbols) = (Names::new(), IndexSet::new());
    let mut reader = Reader::new(notation::standard(), Some(&names));
    let passages = pins::pinnable(entry).filter(|passage| passage.role != Role::Fact && !passage.is_refuted);
    for row in
        passages.flat_map(|passage| &passage.formulas).filter_map(|formula| layout::parse(&formula.tex))
    {
        for chain in chains(&row).iter().filter(|chain| !chain.is_range()) {
            for side in chain.links().iter().flat_map(|link| [link.left(), link.right()]) {
                if let Err(Unread::Unbound(symbol)) = reader.formula(side) {
                    symbols.insert(symbol);
                }
            }
        }
    }
    symbols
}

pub fn of(entry: &Entry, id: &str) -> String {
    let title =
        entry.front.title.as_ref().map(|title| format!("title \"{}\"\n", one_line(title).replace('"', "'")));
    let mut text = format!("{}entry {}\n\n{MODEL}", title.unwrap_or_default(), one_line(id));
    text.extend(unbound(entry).iter().map(|symbol| format!("# notation ${}$ =\n", one_line(symbol))));
    text += &format!("\n{COVERS}");
    let mut seen = IndexSet::new();
    for passage in pins::pinnable(entry).filter(|passage| seen.insert(&passage.label)) {
        text += &pins::line(passage);
        if !passage.formulas.is_empty() {
            let formulas = passage
                .formulas
                .iter()
                .zip(1..)
                .map(|(formula, number)| format!("  # @{number}  {}\n", one_line(&formula.tex)));
            text += &format!(" {{\n{}}}", String::from_iter(formulas));
        }
        text.push('\n');
    }
    text
}
