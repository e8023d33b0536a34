//! One self-contained page: the verdict, the summary, and the plots.

use super::canvas::escape;
use super::{Plot, chains, estimates};
use crate::files::write_file;
use crate::fit::warnings::{LEAST_ESS, MOST_R_HAT};
use crate::text::counted;
use crate::{Draws, Error, Loo, Summary, VariableInfo, Warning};
use std::path::Path;

const PANELS: usize = 9;
const PAIRED: usize = 4;

/// The longest table that the page holds in full.
const MOST_ROWS: usize = 5000;

/// LOO is left out beyond this many observations, where it would take more than a few seconds.
const MOST_OBSERVATIONS: usize = 50_000;

impl Draws {
    /// Writes one HTML page that needs no other file: the verdict, the summary and the plots.
    pub fn report(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        write_file(path.as_ref(), |out| out.write_all(self.page().as_bytes()))
    }

    fn page(&self) -> String {
        let (name, summary) = (escape(self.name().unwrap_or("Draws")), self.cached_summary());
        let mut page = format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width\">\n<title>{name}</title>\n\
             <style>\n{}</style>\n<h1>{name}</h1>\n<p class=\"guide\">{}</p>\n",
            include_str!("report.css"),
            escape(&self.description())
        );
        let loo = self.affordable_loo();
        // Those of LOO include those of the fit.
        let warnings = loo.as_ref().map_or(summary.warnings(), Loo::warnings);
        page += &verdict(warnings, self.origin.inherited.is_none());
        let guide = format!(
            "R-hat should be at most {MOST_R_HAT}, and the effective sample size (ESS) at least \
             {LEAST_ESS}. MCSE is the sampling error of the mean."
        );
        page += &section("Summary", &guide, &tables(summary));
        for (title, guide, plot) in self.plots() {
            // A plot fails only where it does not apply, as one of energy to a sampler without any.
            if let Ok(plot) = plot {
                page += &section(title, guide, &format!("<div class=\"wide\">{}</div>", plot.svg));
            }
        }
        let guide =
            "How well the model predicts each observation from the others. Higher is better.";
        match loo {
            Ok(loo) => {
                let (elpd, se, p_loo) = (loo.elpd(), loo.se(), loo.p_loo());
                let content = format!(
                    "<p>elpd {elpd:.1} with standard error {se:.1}; {p_loo:.1} effective parameters.</p>"
                );
                page += &section("Leave-one-out", guide, &content);
            }
            Err(cause) if self.model("LOO").is_ok() => {
                page += &section("Leave-one-out", &prose(&format!("Left out: {cause}.")), "");
            }
            Err(_) => {}
        }
        page + "</html>\n"
    }

    fn plots(&self) -> Vec<(&'static str, &'static str, Result<Plot, Error>)> {
        let choice = self.choose(&[], PANELS);
        let choice = || choice.as_ref().map_err(Error::clone);
        let has_arrays = self.variables().iter().any(|variable| variable.size() > 1);
        let mut plots = vec![(
            "Distributions",
            "The darker part is the highest density interval (HDI): the narrowest with 94% of the draws.",
            choice().map(|choice| estimates::posterior(choice, None)),
        )];
        if has_arrays {
            plots.push(("Intervals", "Each variable has its own scale.", self.plot_forest(&[])));
        }
        if self.origin.inherited.is_some() {
            return plots;
        }
        plots.extend([
            (
                "Predictive check",
                "The observed data should look like one more of the simulated sets.",
                self.plot_predictive(&[]),
            ),
            (
                "Traces",
                "The chains should overlap, with no drift and no flat stretches.",
                choice().map(|choice| self.trace(choice)),
            ),
            (
                "Ranks",
                "Each chain's bars should stay near its dashed line.",
                choice().map(|choice| self.rank(choice)),
            ),
            (
                "Autocorrelation",
                "The sooner it falls to zero, the more each draw is worth.",
                choice().map(chains::autocorrelation),
            ),
            (
                "Pairs",
                "Narrow ridges and funnels are hard to sample; divergences gather where it failed.",
                self.telling_pairs(),
            ),
            (
                "Energy",
                "The change in one step should not be much narrower than the energy.",
                self.plot_energy(),
            ),
        ]);
        plots
    }

    /// Puts the parameters that set the divergences apart among the pairs.
    fn telling_pairs(&self) -> Result<Plot, Error> {
        let (sites, usual) = (self.divergence_sites(), self.choose(&[], PAIRED)?);
        if sites.is_empty() {
            return self.pairs(&usual);
        }
        let mut names: Vec<&str> = sites.iter().take(2).map(|site| site.name.as_str()).collect();
        for element in &usual.elements {
            if names.len() < PAIRED && !names.contains(&element.row.name.as_str()) {
                names.push(&element.row.name);
            }
        }
        self.plot_pairs(&names)
    }

    fn affordable_loo(&self) -> Result<Loo, Error> {
        let terms = self.model("LOO")?.likelihood_terms()?;
        if terms.iter().map(VariableInfo::size).sum::<usize>() > MOST_OBSERVATIONS {
            return Err(Error::Settings(
                "for so many observations, call `loo()` yourself".to_owned(),
            ));
        }
        self.loo()
    }
}

fn section(title: &str, guide: &str, content: &str) -> String {
    format!("<h2>{title}</h2>\n<p class=\"guide\">{guide}</p>\n{content}\n")
}

/// Escapes a message, and sets what it has in backquotes as code.
fn prose(text: &str) -> String {
    let part = |(at, part): (usize, &str)| match at % 2 {
        0 => escape(part),
        _ => format!("<code>{}</code>", escape(part)),
    };
    text.split('`').enumerate().map(part).collect()
}

fn warning_list(warnings: &[Warning]) -> String {
    let item =
        |w: &Warning| format!("<li>{} <span>{}</span></li>\n", prose(&w.problem), prose(&w.advice));
    format!("<ul>\n{}</ul>", warnings.iter().map(item).collect::<String>())
}

fn verdict(warnings: &[Warning], sampled: bool) -> String {
    let (class, headline, body) = if warnings.is_empty() {
        let checked = "<p>The chains agree, there are enough effective draws, and none diverged. \
                       Whether the model suits the data is a separate question.</p>";
        (
            "good",
            "No sign of trouble in the sampling".to_owned(),
            if sampled { checked } else { "<p></p>" }.to_owned(),
        )
    } else {
        let headline =
            format!("{}: read before using these estimates", counted(warnings.len(), "warning"));
        ("bad", headline, warning_list(warnings))
    };
    format!("<div class=\"verdict {class}\">\n<h2>{headline}</h2>\n{body}\n</div>\n")
}

fn tables(summary: &Summary) -> String {
    let (short, count) = (summary.table(), summary.rows().len());
    let mut html = table(&short);
    if short.iter().any(|row| row.len() == 1) && count <= MOST_ROWS {
        let full = table(&summary.clone().full().table());
        html += &format!("<details><summary>All {count} rows</summary>{full}</details>");
    }
    html
}

fn table(rows: &[Vec<String>]) -> String {
    let is_flagged =
        |column: usize, cell: &str| match (Summary::HEADINGS[column], cell.parse::<f64>()) {
            ("r-hat", Ok(value)) => value > MOST_R_HAT,
            ("ess bulk" | "ess tail", Ok(value)) => value < LEAST_ESS,
            _ => false,
        };
    let mut html = "<div class=\"wide\"><table>\n".to_owned();
    for (at, row) in rows.iter().enumerate() {
        html += "<tr>";
        for (column, cell) in row.iter().enumerate() {
            let opening = match at {
                0 => "<th>".to_owned(),
                _ if row.len() == 1 => format!("<td colspan=\"{}\">", Summary::HEADINGS.len()),
                _ if is_flagged(column, cell) => "<td class=\"flag\">".to_owned(),
                _ => "<td>".to_owned(),
            };
            html += &(opening + &escape(cell));
        }
        html += "\n";
    }
    html + "</table></div>"
}
