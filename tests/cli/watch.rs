//! `prove --watch`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use crate::{COIN, Desk, TRUE};

struct Watcher(Child);

impl Drop for Watcher {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
fn it_proves_again_after_each_save() {
    let desk = Desk::with(&[("coin.claim", COIN), ("mine/a.claim", "use ../coin\nclaim mean: E[X] = 1/3\n")]);
    let mut command = Command::new(env!("CARGO_BIN_EXE_probcert"));
    command.args(["prove", "--watch", "--quiet", "mine"]).current_dir(desk.path(""));
    let mut watcher = Watcher(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let (output, (sender, lines)) = (BufReader::new(watcher.0.stdout.take().unwrap()), mpsc::channel());
    std::thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
    let next_run = || {
        let lines = std::iter::repeat_with(|| lines.recv_timeout(Duration::from_secs(120)).unwrap());
        String::from_iter(lines.take_while(|line| !line.starts_with("Watching")))
    };
    assert!(next_run().starts_with("PROVED mine/a.claim"));
    desk.edit("coin.claim", "1/3", "1/30");
    assert!(next_run().starts_with("REFUTED mine/a.claim"));
    desk.write("mine/a.claim", "claim (");
    assert_eq!(next_run(), "");
    desk.write("mine/b.claim", TRUE);
    assert!(next_run().starts_with("PROVED mine/b.claim"));
}

#[test]
fn standard_input_is_not_watched() {
    Desk::with(&[]).run("probcert prove --watch -").exits(2).complains("cannot be watched");
}
