//! Prints the results.

/// One measurement.
#[derive(Clone)]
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

    /// How many times as fast as `peer` it is.
    pub(crate) fn ratio(&self, peer: &Self) -> Option<f64> {
        Some(peer.value? / self.value?)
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
            let ratio: Option<f64> = scene.get(1).and_then(|peer| scene[0].ratio(peer));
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

/// One Markdown table of rows that come in pairs, inkfold's and then a peer's. Wrong pictures lead.
pub(crate) fn print_worst_first(rows: &[Row]) {
    let mut pairs: Vec<&[Row; 2]> = rows.as_chunks().0.iter().collect();
    let ratio = |[ours, peer]: &[Row; 2]| -> Option<f64> { ours.ratio(peer) };
    pairs.sort_by(|a, b| ratio(a).unwrap_or(0.0).total_cmp(&ratio(b).unwrap_or(0.0)));
    if !pairs.is_empty() {
        println!("\n| case | work | inkfold | peer | its time | ratio |\n|{}", " --- |".repeat(6));
    }
    pairs.iter().for_each(|pair| println!("{}", pair_line(pair)));
    for work in distinct(rows.iter().map(|row| row.work)) {
        let own: Vec<f64> = pairs.iter().filter(|pair| pair[0].work == work).filter_map(|pair| ratio(pair)).collect();
        print_summary(&format!("`{work}`"), &own);
    }
}

pub(crate) fn pair_line([ours, peer]: &[Row; 2]) -> String {
    let ratio: String = ours.ratio(peer).map_or(String::new(), |ratio| format!("{ratio:.2}×"));
    format!("| {} | {} | {} | {} | {} | {ratio} |", ours.scene, ours.work, ours.time(), peer.renderer, peer.time())
}

fn print_summary(kind: &str, ratios: &[f64]) {
    if let Some(worst) = ratios.iter().copied().reduce(f64::min) {
        let mean: f64 = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        println!("\n{kind}: {mean:.2}× in geometric mean, {worst:.2}× at worst.");
    }
}
