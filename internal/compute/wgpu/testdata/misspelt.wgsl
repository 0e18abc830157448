@compute @workgroup_size(THREDS)
fn main() {}
