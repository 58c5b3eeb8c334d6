//! Prints the results.

/// One measurement.
pub(crate) struct Row {
    pub(crate) scene: String,
    pub(crate) real: bool,
    pub(crate) work: &'static str,
    pub(crate) renderer: &'static str,
    /// The median milliseconds, unless the work names a unit; `None` for a wrong picture.
    pub(crate) value: Option<f64>,
}

impl Row {
    fn time(&self) -> String {
        match self.value {
            None => "wrong".to_owned(),
            Some(bytes) if self.work.ends_with("bytes") => bytes.to_string(),
            Some(time) => format!("{time:.*}", if time < 10.0 { 3 } else { 1 }),
        }
    }

    pub(crate) fn print_tsv(&self) {
        println!("{}\t{}\t{}\t{}", self.scene, self.work, self.renderer, self.time());
    }
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    names.fold(Vec::new(), |mut seen, name| {
        seen.extend((!seen.contains(&name)).then_some(name));
        seen
    })
}

/// A Markdown table for each work. The ratio is the second renderer's time over the first's.
pub(crate) fn print_tables(rows: &[Row]) {
    for work in distinct(rows.iter().map(|row| row.work)) {
        let rows: Vec<&Row> = rows.iter().filter(|row| row.work == work).collect();
        let renderers: Vec<&str> = distinct(rows.iter().map(|row| row.renderer));
        println!("\n| `{work}` | {} | ratio |\n|{}", renderers.join(" | "), " --- |".repeat(renderers.len() + 2));
        let mut ratios: Vec<(bool, f64)> = Vec::new();
        for scene in rows.chunk_by(|a, b| a.scene == b.scene) {
            let ratio: Option<f64> = scene.get(1).and_then(|peer| Some(peer.value? / scene[0].value?));
            ratios.extend(ratio.map(|ratio| (scene[0].real, ratio)));
            let times: Vec<String> = scene.iter().map(|row| row.time()).collect();
            println!(
                "| {} | {} | {} |",
                scene[0].scene,
                times.join(" | "),
                ratio.map_or(String::new(), |ratio| format!("{ratio:.1}×"))
            );
        }
        for (real, kind) in [(true, "Files"), (false, "Generated")] {
            let own: Vec<f64> = ratios.iter().filter(|ratio| ratio.0 == real).map(|ratio| ratio.1).collect();
            print_summary(kind, &own);
        }
        if work.ends_with("bytes") {
            let total = |side: usize| -> f64 { rows.iter().skip(side).step_by(2).filter_map(|row| row.value).sum() };
            println!("\nIn all, {}'s are {:.3}× as large as {}'s.", renderers[0], total(0) / total(1), renderers[1]);
        }
    }
}

fn print_summary(kind: &str, ratios: &[f64]) {
    if let Some(worst) = ratios.iter().copied().reduce(f64::min) {
        let mean: f64 = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        println!("\n{kind}: {mean:.2}× in geometric mean, {worst:.2}× at worst.");
    }
}
