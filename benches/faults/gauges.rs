//! What Linux says of a server's process.

use std::fs;

use crate::common::Served;

/// Returns the memory in use for the `field` `VmRSS`, or its peak for `VmHWM`.
pub fn memory_mb(served: &Served, field: &str) -> f64 {
    let status = fs::read_to_string(format!("/proc/{}/status", served.pid())).unwrap();
    let line = status.lines().find(|line| line.starts_with(field)).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() * 1024.0 / 1e6
}

pub fn open_files(served: &Served) -> usize {
    fs::read_dir(format!("/proc/{}/fd", served.pid())).unwrap().count()
}

pub fn cpu_seconds(served: &Served) -> f64 {
    let stat = fs::read_to_string(format!("/proc/{}/stat", served.pid())).unwrap();
    stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap() / 100.0).sum()
}
