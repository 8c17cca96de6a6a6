// Decides replica exchanges, and follows each replica between the ladder's ends. tempering.py is its twin.
#include "sampling/state/job.wgsl"
#include "gpu/philox.wgsl"
#include "gpu/int128.wgsl"

struct Params { key: vec2u, step: u32, parity: u32, counted: u32 }
var<uniform> params: Params;
var<storage, read> energies: array<i32>;
var<storage, read> rates: array<vec2u>;
var<storage, read_write> counters: array<u32>;
var<storage, read_write> masks: array<atomic<u32>>;  // the colder chain of each pair that swaps

const SWAPS = 1u;
const TRIPS = 2u;
const HEADING = 3u;
const UP = 1u;
const DOWN = 2u;

fn minus_log2(random: u32) -> u32 {
    let zeros = countLeadingZeros(random | 1u);
    var mantissa = (random | 1u) << zeros;
    var fraction = 0u;
    for (var k = 0u; k < {{ log_bits }}u; k++) {
        let square = mul_wide(mantissa, mantissa);
        let bit = square.y >> 31u;
        mantissa = select((square.y << 1u) | (square.x >> 31u), square.y, bit == 1u);
        fraction = 2u * fraction + bit;
    }
    return ((zeros + 1u) << {{ log_bits }}u) - fraction;
}

fn accepts(chain: u32, t: u32) -> bool {
    let gap = u32(max(energies[chain + 1u], energies[chain]) - energies[chain]);
    let cost = wide_mul(vec2u(gap, 0u), rates[t]);
    return cost.z == 0u && cost.y < minus_log2(philox(vec4u(chain, 0u, params.step, 0u), params.key).x);
}

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let chain = flat_index(invocation);
    if chain >= job.chains { return; }
    let t = chain % job.temperatures;
    atomicAnd(&masks[chain / LANES], ~lane_mask(chain));
    if t % 2u != params.parity || t + 1u == job.temperatures { return; }

    let at = HEADING * job.chains + chain;
    var heading = vec2u(counters[at], counters[at + 1u]);
    if accepts(chain, t) {
        atomicOr(&masks[chain / LANES], lane_mask(chain));
        counters[SWAPS * job.chains + chain] += params.counted;
        heading = heading.yx;
    }
    if t == 0u {
        counters[TRIPS * job.chains + chain] += params.counted * u32(heading.x == DOWN);
        heading.x = UP;
    }
    if t + 2u == job.temperatures && heading.y == UP { heading.y = DOWN; }
    counters[at] = heading.x;
    counters[at + 1u] = heading.y;
}
