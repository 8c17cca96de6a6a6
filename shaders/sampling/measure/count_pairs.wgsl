// Counts the broken bonds in each segment of a list. Bit 31 of a bond's far end reverses its sign.
#include "sampling/measure/segments.wgsl"

var<storage, read> spins: array<u32>;
var<storage, read> members: array<vec2u>;  // [k][segment]. Where a segment is only filled up, both ends are one
#if vacancies
var<storage, read> vacant: array<u32>;
#endif

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
#include "sampling/measure/own_segment.wgsl"
    var sum = LaneCounts();
    for (var first = 0u; first < params.length; first += 4u) {
        var broken: vec4u;
        var gaps: vec4u;
#for k in range(4)
        {
            let ends = members[(first + {{ k }}u) * params.count + segment];
            let at = word * job.slots + (ends & vec2u(NONE, NONE >> 1u));
            broken[{{ k }}] = spins[at.x] ^ spins[at.y] ^ bitcast<u32>(bitcast<i32>(ends.y) >> 31u);
#if vacancies
            gaps[{{ k }}] = select(vacant[at.x] | vacant[at.y], 0u, at.x == at.y);
#endif
        }
#endfor
        sum = {{ "count_with_gaps(sum, broken, gaps)" if vacancies else "count_lanes(sum, broken)" }};
    }
    store_counts(word, segment, sum);
}
