//! The command on files: `-o`, `--in-place` and `--diff`.

use std::fs;

use tempfile::TempDir;

use crate::support::*;

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        Folder(folder)
    }

    fn run(&self, arguments: &[&str]) -> Run {
        command(arguments).current_dir(self.0.path()).output().unwrap().into()
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    #[track_caller]
    fn assert_holds(&self, files: &[(&str, &str)]) {
        for (name, text) in files {
            assert_eq!(fs::read_to_string(self.path(name)).unwrap(), *text, "{name}");
        }
        assert_eq!(fs::read_dir(self.0.path()).unwrap().count(), files.len());
    }
}

#[test]
fn an_output_is_replaced_only_on_success() {
    let folder = Folder::with(&[("good", FOLDABLE), ("bad", "}"), ("out", "old")]);
    assert_eq!(folder.run(&["bad", "-o", "out"]).status, 1);
    assert_eq!(folder.run(&["good", "-o", "nowhere/out"]).status, 1);
    assert!(folder.run(&["missing", "-o", "out"]).messages.starts_with("missing: error: cannot read it"));
    assert_eq!(folder.run(&["good", "-o", "good"]), quietly(""));
    folder.assert_holds(&[("good", FOLDED), ("bad", "}"), ("out", "old")]);
}

#[test]
fn in_place_goes_on_after_a_bad_file_and_touches_no_canonical_one() {
    let folder = Folder::with(&[("a", FOLDABLE), ("b", "}"), ("c", FOLDED), ("d", FOLDABLE)]);
    let canonical = fs::File::options().write(true).open(folder.path("c")).unwrap();
    canonical.set_modified(std::time::UNIX_EPOCH).unwrap();
    let done = folder.run(&["--in-place", "a", "b", "c", "d"]);
    assert!(done.status == 1 && done.messages.starts_with("b:1:1: error:"), "{done:?}");
    folder.assert_holds(&[("a", FOLDED), ("b", "}"), ("c", FOLDED), ("d", FOLDED)]);
    assert_eq!(folder.path("c").metadata().unwrap().modified().unwrap(), std::time::UNIX_EPOCH);
}

#[test]
fn diff_shows_the_changes_and_makes_none() {
    let files = [("a", FOLDED), ("b", FOLDABLE.trim_end())];
    let folder = Folder::with(&files);
    assert_eq!(folder.run(&["--diff", "a"]), quietly(""));
    let done = folder.run(&["--diff", "a", "b"]);
    assert_eq!((done.status, &*done.messages), (1, ""));
    insta::assert_snapshot!(done.output, @r#"
    --- b
    +++ b
    @@ -1,5 +1,4 @@
     func.func @f(%v: vector<4xf32>) -> f32 {
    -  %one = arith.constant 1 : index
    -  %lane = vector.extract %v[%one] : f32 from vector<4xf32>
    +  %lane = vector.extract %v[1] : f32 from vector<4xf32>
       return %lane : f32
     }
    \ No newline at end of file
    "#);
    folder.assert_holds(&files);
}

#[test]
fn the_files_of_a_user_keep_their_comments() {
    let [before, after] = [FOLDABLE, FOLDED].map(|text| format!("// why\n{text}"));
    let folder = Folder::with(&[("a", &before)]);
    assert_eq!(folder.run(&["--canonicalize", "--in-place", "a"]), quietly(""));
    assert_eq!(folder.run(&["--canonicalize", "--diff", "a"]), quietly(""));
    folder.assert_holds(&[("a", &after)]);
}

#[test]
fn the_diff_of_a_long_file_holds_only_what_changed() {
    let text = String::from_iter((0..10_000).map(|at| FOLDABLE.replace("@f", &format!("@f{at}"))));
    let diff = run(&["--diff"], text).output;
    let count = |mark| diff.lines().filter(|line| line.starts_with(mark)).count();
    assert_eq!([count("- "), count("+ "), count("-}")], [20_000, 10_000, 0]);
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;

    use nix::sys::signal::{Signal, kill};
    use nix::unistd::Pid;

    use super::*;

    impl Folder {
        /// Runs a script in which `$0` is the command.
        fn shell(&self, script: &str) -> Run {
            let arguments = ["-c", script, env!("CARGO_BIN_EXE_lanefold")];
            Command::new("sh").args(arguments).current_dir(self.0.path()).output().unwrap().into()
        }
    }

    #[test]
    fn a_replaced_file_keeps_its_owner_and_permissions_but_not_setuid() {
        let folder = Folder::with(&[("a", FOLDABLE)]);
        // Only root can give it away.
        _ = chown(folder.path("a"), Some(1234), Some(5678));
        fs::set_permissions(folder.path("a"), fs::Permissions::from_mode(0o6750)).unwrap();
        let old = folder.path("a").metadata().unwrap();
        assert_eq!(folder.run(&["--in-place", "a"]), quietly(""));
        let new = folder.path("a").metadata().unwrap();
        assert_eq!((new.uid(), new.gid(), new.mode() & 0o7777), (old.uid(), old.gid(), 0o750));
    }

    #[test]
    fn links_lead_to_the_file_whether_or_not_it_exists() {
        let (folder, other) = (Folder::with(&[("in", FOLDABLE)]), Folder::with(&[]));
        symlink(other.path("second"), folder.path("first")).unwrap();
        symlink("real", other.path("second")).unwrap();
        for _ in 0..2 {
            assert_eq!(folder.run(&["in", "-o", "first"]), quietly(""));
            assert!(folder.path("first").is_symlink() && other.path("second").is_symlink());
            other.assert_holds(&[("second", FOLDED), ("real", FOLDED)]);
            fs::write(other.path("real"), "old").unwrap();
        }
        symlink("circle", folder.path("circle")).unwrap();
        assert!(folder.run(&["in", "-o", "circle"]).messages.contains("too many levels of symbolic links"));
    }

    #[test]
    fn a_redirected_log_keeps_what_comes_before_and_after() {
        let mut names = vec![("/dev/stdout", 1), ("/dev/stderr", 2), ("/dev/fd/1", 1), ("/dev/fd/7", 7)];
        names.extend(cfg!(target_os = "linux").then_some(("/proc/self/fd/7", 7)));
        for (name, number) in names {
            for (redirect, old) in [(">", ""), (">>", "old\n")] {
                let folder = Folder::with(&[("in", FOLDABLE), ("log", "old\n")]);
                let script = format!("echo a >&{number}; \"$0\" in -o {name}; echo b >&{number}");
                assert_eq!(folder.shell(&format!("({script}) {number}{redirect} log")), quietly(""));
                folder.assert_holds(&[("in", FOLDABLE), ("log", &format!("{old}a\n{FOLDED}b\n"))]);
            }
        }
    }

    #[test]
    fn a_graph_goes_between_the_other_messages() {
        let folder = Folder::with(&[("in", FOLDABLE)]);
        assert_eq!(
            folder.shell(r#"("$0" in --stats --dot=/dev/stderr; echo b >&2) 2> log"#),
            quietly(FOLDED)
        );
        let log = fs::read_to_string(folder.path("log")).unwrap();
        assert!(log.starts_with("in\n  ops") && log.contains("digraph") && log.ends_with("}\nb\n"), "{log}");
    }

    #[test]
    fn pipes_and_devices_are_written_to() {
        let folder = Folder::with(&[("in", FOLDABLE)]);
        assert_eq!(
            folder.shell(r#"mkfifo pipe; "$0" in -o pipe & cat pipe; wait; test -p pipe"#),
            quietly(FOLDED)
        );
        assert_eq!(folder.run(&["in", "-o", "/dev/null"]), quietly(""));
        assert!(folder.shell(r#""$0" in -o /dev/fd/9 9>&-"#).messages.contains("Bad file descriptor"));
    }

    #[test]
    fn a_limit_on_file_sizes_leaves_the_old_file() {
        let folder = Folder::with(&[("a", FOLDABLE)]);
        let done = folder.shell(r#"ulimit -f 0; "$0" --in-place a"#);
        assert!(done.status == 1 && done.messages.contains("File too large"), "{done:?}");
        folder.assert_holds(&[("a", FOLDABLE)]);
    }

    #[test]
    fn a_signal_leaves_no_temporary_file() {
        let names = Vec::from_iter((0..300).map(|at| at.to_string()));
        let text = format!("// {}\n{FOLDABLE}", "x".repeat(50_000));
        let signal = Signal::SIGTERM;
        // The signal can come just after the file that was seen has gone.
        for _ in 0..4 {
            let folder = Folder::with(&Vec::from_iter(names.iter().map(|name| (&**name, &*text))));
            let files = || fs::read_dir(folder.0.path()).unwrap().count();
            let mut child =
                command(&["--in-place"]).args(&names).current_dir(folder.0.path()).spawn().unwrap();
            let status = loop {
                if let Some(status) = child.try_wait().unwrap() {
                    break status;
                } else if files() > names.len() {
                    kill(Pid::from_raw(child.id().cast_signed()), signal).unwrap();
                    break child.wait().unwrap();
                }
            };
            assert!(status.success() || status.signal() == Some(signal as i32), "{status}");
            assert_eq!(files(), names.len());
        }
    }

    #[test]
    fn a_signal_still_ends_the_run_unless_it_is_ignored() {
        let folder = Folder::with(&[("in", FOLDABLE)]);
        // The pipe opens for writing only once the command reads it.
        let script = r#"mkfifo pipe; trap '' HUP
            for signal in HUP TERM; do
              "$0" pipe -o $signal & exec 3> pipe; kill -$signal $!
              if [ $signal = HUP ]; then cat in >&3; exec 3>&-; fi
              wait $!; echo $?
            done; rm pipe"#;
        assert_eq!(folder.shell(script).output, "0\n143\n");
        folder.assert_holds(&[("in", FOLDABLE), ("HUP", FOLDED)]);
    }

    #[test]
    #[ignore = "needs patch, so CI asks for it"]
    fn patch_applies_the_diff_whatever_the_name_and_the_line_breaks() {
        let forms: [fn(&str) -> String; 5] = [
            |text| text.to_owned(),
            |text| text.replace('\n', "\r\n"),
            |text| text.replace('\n', "\r"),
            |text| text.trim_end().to_owned(),
            |text| text.replacen('\n', "\r\n", 1),
        ];
        let names = ["plain", "a b", " a ", "\"a\"", "it's", "a\tb", "a\nb", "a\\b", "é è", "é"];
        for form in forms {
            let [before, after] = [FOLDABLE, FOLDED].map(form);
            let folder = Folder::with(&names.map(|name| (name, &*before)));
            let done = folder.shell(r#""$0" --diff * | patch -p0 --silent --batch"#);
            assert_eq!(done, quietly(""), "{before:?}");
            folder.assert_holds(&names.map(|name| (name, &*after)));
        }
        let folder = Folder::with(&[("dead", "%x = vector.vscale\n")]);
        assert_eq!(folder.shell(r#""$0" --diff dead | patch -p0 --silent --batch"#), quietly(""));
        folder.assert_holds(&[("dead", "")]);
    }
}
