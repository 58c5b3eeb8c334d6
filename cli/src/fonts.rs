//! The font options.

use std::fmt::Write;
use std::path::PathBuf;

use inkfold::svg::usvg::fontdb::Source;
use inkfold::svg::{FontSources, Fonts, GenericFamily};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Fonts")]
pub(crate) struct FontArgs {
    /// The family of text that names none [default: Times New Roman, or else serif]
    #[arg(long, value_name = "FAMILY")]
    pub(crate) font_family: Option<String>,
    /// The size of text that gives none
    #[arg(long, value_name = "SIZE", default_value_t = 12, value_parser = clap::value_parser!(u8).range(1..=192))]
    pub(crate) font_size: u8,
    /// What `serif` stands for [default: Times New Roman, or a like family]
    #[arg(long, value_name = "FAMILY")]
    serif_family: Option<String>,
    /// What `sans-serif` stands for [default: Arial, or a like family]
    #[arg(long, value_name = "FAMILY")]
    sans_serif_family: Option<String>,
    /// What `cursive` stands for [default: Comic Sans MS, or a like family]
    #[arg(long, value_name = "FAMILY")]
    cursive_family: Option<String>,
    /// What `fantasy` stands for [default: Impact, or a like family]
    #[arg(long, value_name = "FAMILY")]
    fantasy_family: Option<String>,
    /// What `monospace` stands for [default: Courier New, or a like family]
    #[arg(long, value_name = "FAMILY")]
    monospace_family: Option<String>,
    /// Adds a font file; may be repeated
    #[arg(long, value_name = "FILE")]
    pub(crate) use_font_file: Vec<PathBuf>,
    /// Adds the fonts at or below a folder; may be repeated
    #[arg(long, value_name = "DIR")]
    use_fonts_dir: Vec<PathBuf>,
    /// Leaves out the fonts that are installed on this machine
    #[arg(long)]
    skip_system_fonts: bool,
    /// Lists the fonts, and converts nothing
    #[arg(long)]
    pub(crate) list_fonts: bool,
}

impl FontArgs {
    pub(crate) fn fonts(&self) -> Fonts {
        let chosen: [(GenericFamily, &Option<String>); 5] = [
            (GenericFamily::Serif, &self.serif_family),
            (GenericFamily::SansSerif, &self.sans_serif_family),
            (GenericFamily::Cursive, &self.cursive_family),
            (GenericFamily::Fantasy, &self.fantasy_family),
            (GenericFamily::Monospace, &self.monospace_family),
        ];
        let mut sources = FontSources::default();
        sources.system = !self.skip_system_fonts;
        sources.files.clone_from(&self.use_font_file);
        sources.dirs.clone_from(&self.use_fonts_dir);
        sources.generics.extend(chosen.into_iter().filter_map(|(generic, family)| Some((generic, family.clone()?))));
        sources.into()
    }
}

/// Prints the generic families and the faces, in the layout that scripts written for resvg expect.
pub(crate) fn list(fonts: &Fonts) -> anyhow::Result<()> {
    let mut output = String::new();
    for generic in GenericFamily::ALL {
        writeln!(output, "{}: {}", generic.keyword(), fonts.family(generic))?;
    }
    for face in fonts.faces() {
        match &face.source {
            Source::File(path) | Source::SharedFile(path, _) => write!(output, "{}: ", path.display())?,
            Source::Binary(_) => write!(output, "(embedded): ")?,
        }
        for (name, language) in &face.families {
            write!(output, "'{name} ({}, {})', ", language.primary_language(), language.region())?;
        }
        writeln!(output, "{}, {:?}, {}, {:?}", face.index, face.style, face.weight.0, face.stretch)?;
    }
    crate::report::print(&output)
}
