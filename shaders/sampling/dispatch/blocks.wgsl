// The eight blocks of random numbers of a word of two-state spins: philox((step, place, 0, block)).
#include "gpu/philox.wgsl"
#if head_steps
// After three rounds the state is the XOR of a part that depends on the place and one that depends on the block.
// heads.wgsl has tabled the second, which saves an eighth of all multiplications.
var<uniform> heads: array<vec4u, {{ 8 * head_steps }}>;

fn random_block(step: u32, place: u32, block: u32, key: vec2u) -> vec4u {
    let own = philox_head(vec4u(step, place, 0u, 0u), key);
    let head = heads[step % {{ head_steps }}u * 8u + block];
    return philox_tail(select(vec4u(own.x ^ head.x, own.y, own.z ^ head.z, head.w), own, block == 0u), key);
}
#else
fn random_block(step: u32, place: u32, block: u32, key: vec2u) -> vec4u { return philox(vec4u(step, place, 0u, block), key); }
#endif
