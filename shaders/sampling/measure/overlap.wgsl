// The product of each chain's two-state spins with its partner's, as packed spins.
#include "sampling/state/job.wgsl"

var<storage, read> spins: array<vec4u>;
var<storage, read> last_replica: array<u32>;  // for each word, the lanes whose partner lies behind them
var<storage, read_write> overlaps: array<vec4u>;

// The 32 chains from `chain` on. Any that lie outside the job are masked by the caller.
fn chains_from(chain: i32, quad: u32) -> vec4u {
    let shift = vec4u(u32(chain) % 32u);
    let words = vec2u(clamp((chain >> 5u) + vec2i(0, 1), vec2i(0), vec2i(i32(job.words) - 1)));
    return (spins[words.x * job.quads + quad] >> shift) | (spins[words.y * job.quads + quad] << vec4u(1u) << (31u - shift));
}

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let index = flat_index(invocation);
    let word = index / job.quads;
    if word >= job.words { return; }
    let ahead = chains_from(i32(32u * word + job.temperatures), index % job.quads);
    let behind = chains_from(i32(32u * word) - i32((job.replicas - 1u) * job.temperatures), index % job.quads);
    let last = vec4u(last_replica[word]);
    overlaps[index] = spins[index] ^ ((ahead & ~last) | (behind & last));
}
