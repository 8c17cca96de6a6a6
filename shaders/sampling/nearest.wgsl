// The nearest integer to a value below 2^22 in size. An addition rounds several times as fast as a conversion.
fn nearest(value: f32) -> i32 { return bitcast<i32>(value + 0x1.8p23f) - 0x4B400000; }
