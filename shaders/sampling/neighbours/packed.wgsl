// What a quad of two-state spins sees along its link k: one source of neighbours, and any disorder.
#if torus
#include "sampling/neighbours/torus.wgsl"
#else
#include "sampling/neighbours/table.wgsl"
#endif

#if bimodal
var<storage, read> signs: array<vec4u>;  // [word][link][quad]
#endif
#if vacancies
var<storage, read> cut: array<vec4u>;  // the same: a site at either end is empty
#endif

fn link_index(word: u32, quad: u32, k: u32) -> u32 { return (word * {{ degree }}u + k) * job.quads + quad; }

// The neighbour's spin, reversed where the bond's sign is not its shell's.
fn seen(word: u32, quad: u32, k: u32) -> vec4u {
    var spin = neighbour(word, quad, k);
#if signed
    spin ^= model_signs(quad, k);
#endif
#if bimodal
    spin ^= signs[link_index(word, quad, k)];
#endif
    return spin;
}

// The lanes in which there is no such bond.
fn absent(word: u32, quad: u32, k: u32) -> vec4u {
#if vacancies
    return missing(quad, k) | cut[link_index(word, quad, k)];
#else
    return missing(quad, k);
#endif
}
