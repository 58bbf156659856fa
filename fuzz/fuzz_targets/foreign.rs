#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| tilekeep::testing::fuzzing::foreign(input));
