// What a rule stores. The bits of clamped spins stay as they are.
#set unit, type = ("quad", "vec4u") if by_quads else ("slot", "Unit")
#if clamps is defined
var<storage, read> clamps: array<{{ "vec4u" if by_quads else "u32" }}>;  // the bits that stay
#endif

fn store_{{ unit }}(word: u32, unit: u32, value: {{ type }}) {
#if clamps is defined
    let staying = {{ type }}(clamps[unit]);
    write_{{ unit }}(word, unit, (value & ~staying) | (load_{{ unit }}(word, unit) & staying));
#else
    write_{{ unit }}(word, unit, value);
#endif
}
