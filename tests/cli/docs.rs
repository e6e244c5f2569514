//! What README.md and docs/ show.
//!
//! A `claim` block must hold as stated, unless its first line is `# NAME.claim`: then it is saved
//! under that name for the commands that follow. In a `console` block, each `$` line runs and must
//! print the lines beneath it, where `...` stands for any lines. An indented command must succeed.

use std::fs;
use std::path::Path;

use crate::{Desk, holds, project, project_files};

const CARGO_RUN: &str = "cargo run --release --";

#[test]
fn the_readme_is_true() {
    assert!(check(&project().join("README.md")) > 0);
}

#[test]
fn the_docs_are_true() {
    assert!(project_files("docs", ".md").iter().map(|page| check(page)).sum::<usize>() > 0);
}

#[test]
fn the_readme_lists_every_page_and_no_link_is_broken() {
    let readme = fs::read_to_string(project().join("README.md")).unwrap();
    let pages = project_files("docs", ".md");
    for page in &pages {
        assert!(
            readme.contains(page.strip_prefix(project()).unwrap().to_str().unwrap()),
            "{}",
            page.display()
        );
    }
    for page in pages.iter().chain([&project().join("README.md")]) {
        let text = fs::read_to_string(page).unwrap();
        let prose = String::from_iter(text.split('`').step_by(2));
        let targets = prose.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap());
        for target in targets.filter(|target| !target.starts_with("http")) {
            assert!(page.with_file_name(target).exists(), "{} links to {target}", page.display());
        }
    }
}

/// How many commands and claims it ran.
fn check(page: &Path) -> usize {
    println!("{}", page.display());
    let desk = Desk::with(&[]);
    let folders = ["certificates", "examples/library/items", "examples/library/claims"];
    for file in folders.iter().flat_map(|folder| project_files(folder, "")) {
        desk.write(file.strip_prefix(project()).unwrap().to_str().unwrap(), fs::read(&file).unwrap());
    }
    let mut count = 0;
    for (position, piece) in fs::read_to_string(page).unwrap().split("```").enumerate() {
        count += match piece.split_once('\n').filter(|_| position % 2 == 1) {
            Some(("claim", text)) => claim(&desk, text),
            Some(("console", text)) => session(&desk, text),
            Some(_) => 0,
            None => indented_commands(&desk, piece),
        };
    }
    count
}

fn claim(desk: &Desk, text: &str) -> usize {
    let first = text.lines().next().unwrap();
    match first.strip_prefix("# ").filter(|name| name.ends_with(".claim")) {
        Some(name) => desk.write(name, text),
        None => holds(text),
    }
    1
}

fn indented_commands(desk: &Desk, prose: &str) -> usize {
    let lines =
        prose.lines().filter_map(|line| Some(line.strip_prefix("    ")?.replace(CARGO_RUN, "probcert")));
    let is_synopsis =
        |line: &str| ["FILE", "CERT", "NAME", "PATH", "|"].iter().any(|word| line.contains(word));
    let commands = lines.filter(|line| line.starts_with("probcert") && !is_synopsis(line));
    commands.inspect(|command| assert_eq!(desk.run(command).status, 0, "{command}")).count()
}

fn session(desk: &Desk, text: &str) -> usize {
    let text = format!("\n{text}");
    let (mut count, mut status) = (0, 0);
    for exchange in text.split("\n$ ").skip(1) {
        let (command, expected) = exchange.split_once('\n').unwrap_or((exchange, ""));
        assert!(status == 0 || command == "echo $?", "the command before `{command}` exits with {status}");
        let run =
            desk.run(&format!("exec 2>&1; (exit {status}); {}", command.replace(CARGO_RUN, "probcert")));
        let [wanted, found] = [expected, &run.stdout].map(|text| Vec::from_iter(text.trim_end().lines()));
        assert!(matches(&wanted, &found), "$ {command}\n{}\nbut the page shows\n{expected}", run.stdout);
        (count, status) = (count + 1, run.status);
    }
    assert_eq!(status, 0, "show this status with `echo $?`:{text}");
    count
}

fn matches(wanted: &[&str], found: &[&str]) -> bool {
    match wanted {
        [] => found.is_empty(),
        ["...", rest @ ..] => (0..=found.len()).any(|skipped| matches(rest, &found[skipped..])),
        [line, rest @ ..] => found.first() == Some(line) && matches(rest, &found[1..]),
    }
}

#[test]
fn only_dots_stand_for_other_lines() {
    assert!(matches(&["a", "...", "d"], &["a", "b", "c", "d"]));
    assert!(!matches(&["a", "d"], &["a", "b", "d"]));
    assert!(!matches(&["...", "c"], &["a", "c", "d"]));
}
