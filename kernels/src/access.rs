//! How compiled models reach memory.
//!
//! A model computes both sides of a choice, and moves loads out of loops that may not run. So an
//! element that is not there reads as zero here, and a write to it is dropped.

use crate::{Buffer, Lanes, Positions};
use std::hint::cold_path;

/// `N` buffers from `first` on, which are made if need be.
#[inline(always)]
pub fn buffers<const N: usize>(all: &mut Vec<Buffer>, first: usize) -> &mut [Buffer; N] {
    if all.len() < first + N {
        extend(all, first + N);
    }
    all[first..].first_chunk_mut().expect("there are enough")
}

#[cold]
fn extend(all: &mut Vec<Buffer>, count: usize) {
    all.resize_with(count, Buffer::default);
}

/// Room for `length` numbers, holding whatever was there before.
#[inline(always)]
pub fn fit(buffer: &mut Buffer, length: i64) -> &mut [f64] {
    if buffer.len() < length as usize + 8 {
        grow(buffer, length as usize);
    }
    buffer
}

/// Room for `length` zeros.
#[inline(always)]
pub fn zeros(buffer: &mut Buffer, length: i64) -> &mut [f64] {
    let room = fit(buffer, length);
    room[..length as usize].fill(0.0);
    room
}

#[cold]
fn grow(buffer: &mut Buffer, length: usize) {
    let mut grown = Buffer::new(length);
    grown[..buffer.len()].copy_from_slice(buffer);
    *buffer = grown;
}

/// A buffer with these numbers, and room for `length` at least.
pub fn copied(values: &[f64], length: i64) -> Buffer {
    let mut buffer = Buffer::new(values.len().max(length as usize));
    buffer[..values.len()].copy_from_slice(values);
    buffer
}

/// Reads an element.
#[inline(always)]
pub fn get(array: &[f64], at: i64) -> f64 {
    match array.get(at as usize) {
        Some(&value) => value,
        None => {
            cold_path();
            0.0
        }
    }
}

/// Replaces an element.
#[inline(always)]
pub fn set(array: &mut [f64], at: i64, value: f64) {
    if let Some(element) = array.get_mut(at as usize) {
        *element = value;
    }
}

/// Adds to an element.
#[inline(always)]
pub fn add(array: &mut [f64], at: i64, value: f64) {
    if let Some(element) = array.get_mut(at as usize) {
        *element += value;
    }
}

/// Replaces an element of a buffer that grows to hold it.
#[inline]
pub fn put(buffer: &mut Buffer, at: i64, value: f64) {
    if buffer.len() <= at as usize + 8 {
        grow(buffer, 2 * at as usize + 8);
    }
    buffer[at as usize] = value;
}

/// Where entry `k` of a row lies in tiles of eight rows.
#[inline(always)]
pub fn tiled(row: i64, width: i64, k: i64) -> i64 {
    (row & !7) * width + k * 8 + (row & 7)
}

/// As [`tiled`], for a row that is a multiple of the number of lanes.
#[inline(always)]
pub fn tile<L: Lanes>(row: i64, width: i64, k: i64) -> i64 {
    if L::WIDTH == 8 { row * width + k * 8 } else { tiled(row, width, k) }
}

/// `first + lane`
#[inline(always)]
pub fn counting<L: Lanes>(token: L::Token, first: i64) -> L {
    L::load(token, &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0], 0) + L::splat(token, first as f64)
}

#[inline(always)]
fn lanes_of<L: Lanes>(values: L) -> [f64; 8] {
    let mut lanes = [0.0; 8];
    values.store(&mut lanes, 0);
    lanes
}

/// [`Lanes::load`] from a slice that has no padding.
#[inline(always)]
pub fn load_unpadded<L: Lanes>(token: L::Token, array: &[f64], at: usize) -> L {
    if let Some(run) = array.get(at..at + L::WIDTH) {
        return L::load(token, run, 0);
    }
    let mut lanes = [0.0; 8];
    for (lane, value) in lanes.iter_mut().enumerate() {
        *value = array.get(at + lane).copied().unwrap_or(0.0);
    }
    L::load(token, &lanes, 0)
}

/// [`Lanes::store`] to a slice that has no padding.
#[inline(always)]
pub fn store_unpadded<L: Lanes>(values: L, array: &mut [f64], at: usize) {
    if let Some(run) = array.get_mut(at..at + L::WIDTH) {
        return values.store(run, 0);
    }
    for (lane, value) in lanes_of(values).into_iter().enumerate() {
        set(array, (at + lane) as i64, value);
    }
}

/// [`Lanes::gather`] from an array that may be empty, in which case every position is zero.
#[inline(always)]
pub fn gather_unpadded<L: Lanes>(
    token: L::Token,
    array: &[f64],
    offset: usize,
    positions: &Positions,
    at: usize,
) -> L {
    match offset < array.len() {
        true => L::gather(token, array, offset, positions, at),
        false => L::splat(token, 0.0),
    }
}

/// The place of an element. In a `spread` array, each lane has a copy of its own of every element.
#[inline(always)]
fn place(address: f64, spread: bool, lane: usize) -> i64 {
    if spread { (address as i64).wrapping_mul(8).wrapping_add(lane as i64) } else { address as i64 }
}

/// Reads the element at each lane's address.
#[inline(always)]
pub fn get_each<L: Lanes>(token: L::Token, array: &[f64], spread: bool, addresses: L) -> L {
    let mut lanes = lanes_of(addresses);
    for (lane, value) in lanes[..L::WIDTH].iter_mut().enumerate() {
        *value = get(array, place(*value, spread, lane));
    }
    L::load(token, &lanes, 0)
}

/// Writes the first `count` lanes to their addresses, in order, by [`set`] or [`add`].
#[inline(always)]
pub fn write_each<L: Lanes>(
    array: &mut [f64],
    spread: bool,
    addresses: L,
    values: L,
    count: usize,
    write: impl Fn(&mut [f64], i64, f64),
) {
    let (addresses, values) = (lanes_of(addresses), lanes_of(values));
    for lane in 0..count.min(L::WIDTH) {
        write(array, place(addresses[lane], spread, lane), values[lane]);
    }
}
