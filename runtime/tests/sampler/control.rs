//! Stopping early, going on for longer, and resuming.

use crate::support::*;
use probity_runtime::*;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{env, fs};

/// Three normals that call a function with the number of draws that all chains have kept.
struct Counted<F>(AtomicUsize, F);

fn counted<F: Fn(usize) + Sync>(on_draw: F) -> Counted<F> {
    Counted(AtomicUsize::new(0), on_draw)
}

impl<F: Fn(usize) + Sync> Evaluator for &Counted<F> {
    fn log_density(&mut self, x: &[f64], gradient: &mut [f64]) -> f64 {
        gradient.iter_mut().zip(x).for_each(|(g, x)| *g = -x);
        -0.5 * x.iter().map(|x| x * x).sum::<f64>()
    }

    fn values(&mut self, x: &[f64], rng: &mut dyn rand::Rng, values: &mut [f64]) {
        values.copy_from_slice(&[x[0], x[1], rng.next_u32().into()]);
        self.1(self.0.fetch_add(1, Ordering::Relaxed) + 1);
    }
}

impl<F: Fn(usize) + Sync> LogDensity for Counted<F> {
    fn dim(&self) -> usize {
        3
    }

    fn evaluator(&self) -> impl Evaluator {
        self
    }
}

fn cancelling_at(draw: usize, handle: &Cancel) -> impl LogDensity {
    counted(move |kept| {
        if kept == draw {
            handle.cancel();
        }
    })
}

#[track_caller]
fn assert_partial(fit: &Draws, cause: &str) {
    let problem = &fit.warnings()[0].problem;
    assert!(problem.contains("partial") && problem.contains(cause), "{problem}");
}

#[test]
fn a_cancelled_run_keeps_its_draws_and_says_that_it_is_partial() {
    let (sampler, handle) = (Nuts::new().chains(1).seed(1), Cancel::new());
    let fit = sampler.clone().cancel_with(&handle).sample(&cancelling_at(300, &handle)).unwrap();
    assert_eq!(bits(&fit), bits(&sampler.draws(300).sample(&counted(drop)).unwrap()));
    assert_partial(&fit, "cancelled, at 300 of 1000 draws");
    let folder = tempfile::tempdir().unwrap();
    fit.save(folder.path().join("fit.csv")).unwrap();
    assert_partial(&Draws::open(folder.path().join("fit.csv")).unwrap(), "cancelled");
}

#[test]
fn chains_that_share_a_thread_all_have_draws_when_stopped() {
    let handle = Cancel::new();
    let sampler = Nuts::new().threads(1).cancel_with(&handle);
    let fit = sampler.sample(&cancelling_at(1200, &handle)).unwrap();
    assert!((300..1000).contains(&fit.draws_per_chain()));
    assert!(fit.run().chains.iter().all(|chain| chain.statistics.len() == fit.draws_per_chain()));
}

#[test]
fn a_time_limit_stops_the_run() {
    let (sampler, limit) = (Nuts::new().chains(1).seed(1), Duration::from_secs(1));
    let slow = counted(|kept| {
        if kept == 10 {
            std::thread::sleep(limit);
        }
    });
    let fit = sampler.clone().time_limit(limit).sample(&slow).unwrap();
    assert_partial(&fit, "`time_limit`, at 10 of 1000");
    let at_once = sampler.clone().time_limit(Duration::ZERO).sample(&slow);
    assert_fails(at_once, &["no draws", "`time_limit` during warm-up"]);
    assert_eq!(sampler.time_limit(Duration::MAX).sample(&counted(drop)).unwrap().len(), 1000);
}

#[test]
fn until_ess_goes_on_until_the_fit_is_good_or_says_that_it_is_not() {
    let (sampler, model) = (Metropolis::new().draws(100).seed(1).until_ess(1000), series(2, 0.8));
    let fit = sampler.sample(&model).unwrap();
    for x in fit.elements("x").unwrap() {
        assert!(x.ess_bulk().min(x.ess_tail()) >= 1000.0 && x.r_hat() <= 1.01);
    }
    assert!(fit.warnings().is_empty() && fit.draws_per_chain() < 10_000);
    let short = sampler.max_draws(300).sample(&model).unwrap();
    assert_partial(&short, "`max_draws` without meeting `until_ess`, at 300");
}

#[test]
fn every_sampler_resumes_to_the_same_bits() {
    for_every_sampler!(|name, sampler| {
        let (folder, handle) = (tempfile::tempdir().unwrap(), Cancel::new());
        let sampler = sampler.chains(2).draws(100);
        let saving = sampler.clone().checkpoint(folder.path().join("run"));
        let stopped = saving.clone().cancel_with(&handle).sample(&cancelling_at(70, &handle));
        let (saved, rest) = (stopped.unwrap().len(), counted(drop));
        let resumed = saving.sample(&rest).unwrap();
        assert_eq!(bits(&resumed), bits(&sampler.sample(&counted(drop)).unwrap()), "{name}");
        assert!(saved >= 70 && saved + rest.0.into_inner() == 200, "{name}");
    });
}

#[test]
fn a_checkpoint_that_is_torn_or_damaged_anywhere_resumes() {
    let (folder, model) = (tempfile::tempdir().unwrap(), series(2, 0.5));
    let path = folder.path().join("run");
    let sampler = Nuts::new().chains(2).draws(8).threads(1).seed(1).checkpoint(&path);
    let (expected, whole) = (bits(&sampler.sample(&model).unwrap()), fs::read(&path).unwrap());
    for length in (0..whole.len()).step_by(whole.len() / 12) {
        let zeroed = [&whole[..length.max(30)], &[0; 64], &whole[length..]].concat();
        for bytes in [&whole[..length], &zeroed] {
            fs::write(&path, bytes).unwrap();
            assert_eq!(bits(&sampler.sample(&model).unwrap()), expected, "{length}");
        }
    }
}

#[test]
fn a_checkpoint_supplies_its_seed_and_can_be_extended() {
    let (folder, model) = (tempfile::tempdir().unwrap(), series(2, 0.5));
    let sampler = Nuts::new().checkpoint(folder.path().join("run"));
    let seed = sampler.clone().draws(40).sample(&model).unwrap().seed();
    let unbroken = Nuts::new().seed(seed).draws(100).sample(&model).unwrap();
    assert_eq!(bits(&sampler.clone().draws(100).sample(&model).unwrap()), bits(&unbroken));
    assert_eq!(sampler.draws(10).sample(&model).unwrap().draws_per_chain(), 10);
}

#[test]
fn the_file_of_another_run_is_refused_and_kept() {
    let (folder, model) = (tempfile::tempdir().unwrap(), series(2, 0.5));
    let path = folder.path().join("run");
    let sampler = Nuts::new().draws(20).seed(1).checkpoint(&path);
    sampler.sample(&model).unwrap();
    let before = fs::read(&path).unwrap();
    assert_fails(sampler.sample(&series(3, 0.5)), &["cannot resume", "another model"]);
    assert_fails(sampler.sample(&series(2, 0.51)), &["other data"]);
    assert_fails(sampler.clone().warmup(70).sample(&model), &["other settings"]);
    assert_fails(sampler.clone().seed(2).sample(&model), &["NUTS with `seed` 1"]);
    assert_eq!(fs::read(&path).unwrap(), before);
    fs::write(&path, "x,y\n").unwrap();
    assert_fails(sampler.sample(&model), &["not a checkpoint"]);
    assert_eq!(fs::read_to_string(&path).unwrap(), "x,y\n");
    assert_fails(sampler.checkpoint(path.join("below")).sample(&model), &["cannot write"]);
}

#[test]
fn two_runs_cannot_share_a_checkpoint() {
    let folder = tempfile::tempdir().unwrap();
    let sampler = Nuts::new().chains(1).draws(1).checkpoint(folder.path().join("run"));
    let second = counted(|_| assert_fails(sampler.sample(&series(3, 0.0)), &["another run"]));
    assert_eq!(sampler.sample(&second).unwrap().len(), 1);
}

/// Runs one test of this program in a process of its own, with `CHILD` set to `value`.
fn child(test: &str, value: &str) -> Child {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args([test, "--nocapture"]).env("CHILD", value).stdout(Stdio::piped());
    command.spawn().unwrap()
}

#[test]
fn a_process_that_is_killed_again_and_again_loses_no_bit() {
    let sampler = Nuts::new().chains(2).draws(1000).seed(1);
    if let Ok(path) = env::var("CHILD") {
        let reporting = counted(|_| {
            println!("drawn");
            std::thread::sleep(Duration::from_micros(200));
        });
        return drop(sampler.checkpoint(path).sample(&reporting).unwrap());
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run");
    for draws in [1, 14, 127, 400, 254] {
        let mut child = child("killed_again_and_again", path.to_str().unwrap());
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        lines.by_ref().filter(|line| line.ends_with("drawn")).nth(draws);
        child.kill().unwrap();
        child.wait().unwrap();
    }
    let rest = counted(drop);
    let resumed = sampler.clone().checkpoint(path).sample(&rest).unwrap();
    assert_eq!(bits(&resumed), bits(&sampler.sample(&counted(drop)).unwrap()));
    assert!(rest.0.into_inner() < 1700);
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_a_run_that_asked_for_it_and_afterwards_the_process() {
    use signal_hook::{consts::SIGINT, low_level::raise};
    use std::os::unix::process::ExitStatusExt;
    if env::var("CHILD").is_ok() {
        let sampler = Nuts::new().chains(1).stop_on_ctrl_c();
        let pressing = counted(|kept| {
            if kept == 300 {
                raise(SIGINT).unwrap();
            }
        });
        assert_partial(&sampler.sample(&pressing).unwrap(), "Ctrl-C, at 300 of 1000");
        assert_eq!(sampler.sample(&pressing).unwrap().len(), 1000);
        println!("survived");
        return raise(SIGINT).unwrap();
    }
    let output = child("ctrl_c_stops_a_run", "").wait_with_output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("survived"));
    assert_eq!(output.status.signal(), Some(SIGINT));
}
