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

    #[track_caller]
    fn assert_holds(&self, files: &[(&str, &str)]) {
        for (name, text) in files {
            assert_eq!(fs::read_to_string(self.0.path().join(name)).unwrap(), *text, "{name}");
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
#[cfg(unix)]
fn a_replaced_file_keeps_its_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with(&[("real", FOLDABLE)]);
    let (real, link) = (folder.0.path().join("real"), folder.0.path().join("link"));
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real", &link).unwrap();
    assert_eq!(folder.run(&["--in-place", "link"]), quietly(""));
    folder.assert_holds(&[("real", FOLDED), ("link", FOLDED)]);
    assert!(link.is_symlink());
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn in_place_goes_on_after_a_bad_file_and_touches_no_canonical_one() {
    let folder = Folder::with(&[("a", FOLDABLE), ("b", "}"), ("c", FOLDED), ("d", FOLDABLE)]);
    let canonical = fs::File::options().write(true).open(folder.0.path().join("c")).unwrap();
    canonical.set_modified(std::time::UNIX_EPOCH).unwrap();
    let done = folder.run(&["--in-place", "a", "b", "c", "d"]);
    assert!(done.status == 1 && done.messages.starts_with("b:1:1: error:"), "{done:?}");
    folder.assert_holds(&[("a", FOLDED), ("b", "}"), ("c", FOLDED), ("d", FOLDED)]);
    assert_eq!(folder.0.path().join("c").metadata().unwrap().modified().unwrap(), std::time::UNIX_EPOCH);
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
