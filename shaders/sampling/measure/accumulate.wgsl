// The last level: an invocation scales one chain's sums to readings, and adds their moments to its totals.
// host/measurer.py is its twin.
#include "sampling/state/job.wgsl"
#include "gpu/int128.wgsl"

struct Params { energy_only: u32, series_slot: u32, series_chains: u32, trace_slot: u32 }
var<uniform> params: Params;
// For each named sum: its first row, how many it has, and the shift to its readings. Then the energy's terms: row, factor.
// The sublattices' sums and moments, one of each, follow those in `names` and `moments`.
#set all_sums = names | length + sublattices
var<uniform> table: array<vec4i, {{ all_sums + terms }}>;
var<storage, read> sums: array<vec2u>;  // [row][chain], 64 bits
var<storage, read_write> energies: array<i32>;
var<storage, read_write> totals: array<Wide>;
var<storage, read_write> series: array<vec2i>;
var<storage, read_write> trace: array<i32>;
var<storage, read_write> lowest: array<i32>;
var<storage, read_write> masks: array<atomic<u32>>;

fn scaled(sum: vec2u, shift: i32) -> i32 {
    let down = u32(-shift) % 32u;
    let shifted = select(i32((sum.x >> down) | (sum.y << ((32u - down) % 32u))), i32(sum.y) >> down, shift <= -32);
    return select(shifted, i32(sum.x << (u32(shift) % 32u)), shift >= 0);
}

fn squared(reading: i32) -> vec2u { return mul_wide(u32(abs(reading)), u32(abs(reading))); }

fn is_above(a: vec2u, b: vec2u) -> bool { return a.y > b.y || (a.y == b.y && a.x > b.x); }

// floor(sqrt), exactly: a float's guess, one Newton step, and a last unit either way.
fn root(square: vec2u) -> i32 {
    let guess = max(1, i32(sqrt(f32(square.y) * 0x1p32f + f32(square.x))));
    let excess = add_64(square, add_64(~squared(guess), vec2u(1u, 0u)));
    let step = (f32(i32((excess.y << 16u) | (excess.x >> 16u))) * 65536.0 + f32(excess.x & 0xFFFFu)) / (2.0 * f32(guess));
    var result = max(0, guess + i32(floor(step)));
    result -= i32(is_above(squared(result), square));
    return result + i32(!is_above(squared(result + 1), square));
}

struct Readings { first: i32, square: vec2u }

fn read_sum(chain: u32, rows: vec4i) -> Readings {
    let first = scaled(sums[u32(rows.x) * job.chains + chain], rows.z);
    var square = squared(first);
    // Several at a time, so that their loads overlap. Overlaps have a reading for each pair of components, which one
    // at a time could also pass llvmpipe's loop limit.
#set at_once = 4 + components // 16 if "overlap" in names else 4
    for (var k = 1; k < rows.y; k += {{ at_once }}) {
#for j in range(at_once)
        let reading{{ j }} = scaled(sums[u32(rows.x + min(k + {{ j }}, rows.y - 1)) * job.chains + chain], rows.z);
#endfor
#for j in range(at_once)
        square = add_64(square, squared(select(0, reading{{ j }}, k + {{ j }} < rows.y)));
#endfor
    }
    return Readings(first, square);
}

fn read_energy(chain: u32) -> Readings {
    var total = vec2u(0u);
#for k in range(all_sums, all_sums + terms)
    {
        let sum = sums[u32(table[{{ k }}].x) * job.chains + chain];
        total = add_64(total, wide_mul(sum, wide_from_i32(table[{{ k }}].y).xy).xy);
    }
#endfor
    let reading = scaled(total, table[0].z);
    return Readings(reading, squared(reading));
}

fn moment_sum(readings: Readings) -> Wide { return wide_from_i32(readings.first); }
fn moment_root(readings: Readings) -> Wide { return wide_from_i32(root(readings.square)); }
fn moment_square(readings: Readings) -> Wide { return wide_from_u64(readings.square); }
fn moment_fourth(readings: Readings) -> Wide { return Wide(wide_mul(readings.square, readings.square).yzw, 0u); }

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let chain = flat_index(invocation);
    if chain >= job.chains { return; }
    let energy = read_energy(chain);
    energies[chain] = energy.first;
#if "order" in names
    if params.energy_only == 1u { return; }
#for name in names[1:]
    let {{ name }} = read_sum(chain, table[{{ loop.index }}]);
#endfor
#for moment in moments
    let total{{ loop.index0 }} = wide_add(totals[{{ loop.index0 }}u * job.chains + chain], moment_{{ moment.form }}({{ moment.sum }}));
#endfor
#for k in range(moments | length)
    totals[{{ k }}u * job.chains + chain] = total{{ k }};
#endfor
#if sublattices
    // A loop, since hundreds of copies are slow to compile.
    for (var k = 0u; k < {{ sublattices }}u; k++) {
        let rows = table[{{ names | length }}u + k];
        let entry = ({{ moments | length }}u + k) * job.chains + chain;
        totals[entry] = wide_add(totals[entry], wide_from_i32(scaled(sums[u32(rows.x) * job.chains + chain], rows.z)));
    }
#endif

    let size = root(order.square);
    if chain < params.series_chains { series[params.series_slot * params.series_chains + chain] = vec2i(energy.first, size); }
    if params.trace_slot != NONE {
        let entry = 3u * (params.trace_slot * job.chains + chain);
        trace[entry] = energy.first;
        trace[entry + 1u] = size;
#if "overlap" in names
        trace[entry + 2u] = {{ "overlap.first" if components == 1 else "root(overlap.square)" }};
#endif
    }
    if energy.first < lowest[chain] {
        lowest[chain] = energy.first;
        atomicOr(&masks[chain / LANES], lane_mask(chain));
    } else {
        atomicAnd(&masks[chain / LANES], ~lane_mask(chain));
    }
#endif
}
