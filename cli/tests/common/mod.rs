//! A folder to run the program in.

#![allow(dead_code, reason = "each test file uses some of it")]

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use inkfold::image::{self, RgbaImage};

pub(crate) struct Folder(tempfile::TempDir);

impl Folder {
    /// Each file is an SVG of 1 inch by 20 pixels, with the given body.
    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, body) in files {
            folder.write(
                name,
                format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="1in" height="20">{body}</svg>"#),
            );
        }
        folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub(crate) fn image(&self, name: &str) -> RgbaImage {
        image::open(self.path(name)).unwrap().into_rgba8()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.path(name).exists()
    }

    pub(crate) fn file_count(&self) -> usize {
        fs::read_dir(&self.0).unwrap().count()
    }

    /// `in.svg`, if there is one, is standard input. GPU drivers are out of sight, unless the arguments ask for one.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_inkfold"));
        if !arguments.contains("gpu") {
            command.env("WGPU_BACKEND", "noop");
        }
        let input = fs::File::open(self.path("in.svg")).map_or(Stdio::null(), Stdio::from);
        command.current_dir(&self.0).arg("--skip-system-fonts").args(arguments.split_whitespace()).stdin(input);
        command
    }

    /// The exit status, and all that was printed.
    pub(crate) fn run(&self, arguments: &str) -> (i32, String) {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        (status.code().unwrap(), String::from_utf8([stdout, stderr].concat()).unwrap())
    }

    #[track_caller]
    pub(crate) fn expect(&self, arguments: &str, status: i32, words: &[&str]) {
        let printed = self.run(arguments);
        assert!(printed.0 == status && words.iter().all(|words| printed.1.contains(words)), "{arguments}: {printed:?}");
    }

    /// The picture of a file, which must convert silently.
    #[track_caller]
    pub(crate) fn convert_file(&self, arguments: &str) -> RgbaImage {
        assert_eq!(self.run(&format!("{arguments} -o out.png")), (0, String::new()));
        self.image("out.png")
    }

    #[track_caller]
    pub(crate) fn convert(&self, options: &str) -> RgbaImage {
        self.convert_file(&format!("in.svg {options}"))
    }
}
