// One level of a reduction. Lanes are cut into chunks, and a team of invocations reduces each chunk to one result.
#include "gpu/grid.wgsl"
#include "gpu/reduce_values.wgsl"

struct Params {
    first: u32,        // this dispatch's first chunk, counted over all lanes
    count: u32,        // its number of chunks
    n: u32,            // items in a lane
    chunk: u32,        // items in a chunk
    chunks: u32,       // chunks in a lane
    team: u32,         // a power of two
    item_base: u32,    // the item at which `items` begins, modulo 2^32
    result_base: u32,  // where the first chunk's result goes
}
var<uniform> params: Params;
var<storage, read_write> results: array<Result>;

// Items member, member + team, ... of a chunk; the identity for a chunk past the last.
fn reduce_share(chunk: u32, member: u32, team: u32) -> Value {
    var value = Value();
    if chunk >= params.count { return value; }
    let lane = (params.first + chunk) / params.chunks;
    let along = (params.first + chunk - lane * params.chunks) * params.chunk;
    let start = lane * params.n + along - params.item_base;
    let end = start + min(params.chunk, params.n - along);
    var i = start + member;
#if strategy != "invocation"
    // Eight loads in flight hide the memory's latency.
    for (; i + 7u * team < end; i += 8u * team) {
#for k in range(8)
        let v{{ k }} = load(i + {{ k }}u * team);
#endfor
        let low = combine(combine(v0, v1), combine(v2, v3));
        value = combine(value, combine(low, combine(combine(v4, v5), combine(v6, v7))));
    }
#endif
    for (; i < end; i += team) { value = combine(value, load(i)); }
    return value;
}

fn store(chunk: u32, value: Value) {
    if chunk < params.count { results[params.result_base + chunk] = result(value); }
}

#if strategy == "workgroup"
var<workgroup> shares: array<Value, {{ group_size }}>;
#endif

@compute @workgroup_size({{ group_size }})
fn main(
    @builtin(workgroup_id) id: vec3u,
    @builtin(num_workgroups) groups: vec3u,
#if strategy == "subgroup"
    @builtin(subgroup_id) subgroup: u32,
    @builtin(num_subgroups) subgroups: u32,
    @builtin(subgroup_invocation_id) member: u32,
    @builtin(subgroup_size) subgroup_size: u32,
#else
    @builtin(local_invocation_index) local: u32,
#endif
) {
    let shift = firstTrailingBit(params.team);
    let teams = {{ group_size }}u >> shift;
    let first = flat_group(id, groups) * teams;
#if strategy == "invocation"
    store(first + local, reduce_share(first + local, 0u, 1u));
#elif strategy == "subgroup"
    for (var chunk = first + subgroup; chunk < first + teams; chunk += subgroups) {
        let value = combine_subgroup(reduce_share(chunk, member, subgroup_size));
        if member == 0u { store(chunk, value); }
    }
#else
    let chunk = first + (local >> shift);
    let member = local & (params.team - 1u);
    shares[local] = reduce_share(chunk, member, params.team);
    // Four to one at each step (teams have at least four), and two to one if a pair is left.
    var left = params.team;
    for (; left >= 4u; left /= 4u) {
        workgroupBarrier();
        let step = left / 4u;
        if member < step {
            let low = combine(shares[local], shares[local + step]);
            shares[local] = combine(low, combine(shares[local + 2u * step], shares[local + 3u * step]));
        }
    }
    workgroupBarrier();
    if member == 0u {
        store(chunk, combine(shares[local], select(Value(), shares[local + 1u], left == 2u)));
    }
#endif
}
