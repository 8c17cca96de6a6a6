// Counts the spins that are down in each segment of sites, four at a time. See segments.py for how they are cut.
#include "sampling/measure/segments.wgsl"

var<storage, read> spins: array<vec4u>;
#if vacancies
var<storage, read> vacant: array<vec4u>;
#endif

// Of four members. Those that a segment lacks are 0 in both.
struct Four { down: vec4u, gaps: vec4u }

fn at_slots(word: u32, slots: vec4u, is_there: vec4<bool>) -> Four {
    let at = word * job.slots + select(vec4u(0u), slots, is_there);
    return Four(
#for table in ("spins", "vacant" if vacancies else "")
        select(vec4u(0u), vec4u({% for k in "xyzw" if table %}{{ table }}[at.{{ k }} / 4u][at.{{ k }} % 4u], {% endfor %}), is_there),
#endfor
    );
}

#if slabs
#include "sampling/state/places.wgsl"

fn at_quad(word: u32, quad: u32, is_there: bool) -> Four {
    let at = word * job.quads + select(0u, quad, is_there);
    return Four(select(vec4u(0u), spins[at], is_there), select(vec4u(0u), {{ "vacant[at]" if vacancies else "vec4u(0u)" }}, is_there));
}

// A segment is a part of the sites of one colour that have one coordinate on one axis.
fn members_from(word: u32, segment: u32, k: u32) -> Four {
#for slab in slabs
    if segment < {{ slab.end }}u {
        let local = segment - {{ slab.start }}u;
#if slab.axis == torus | length - 1
        let x = local % {{ slab.side }}u;
        let colour = local / {{ slab.side }}u % 2u;
        let index = local / {{ 2 * slab.side }}u + (k + vec4u(0u, 1u, 2u, 3u)) * {{ slab.parts }}u;
        let rows = 2u * index + ((vec4u({% for k in "xyzw" %}colour_of_row(2u * index.{{ k }}), {% endfor %}) + colour + x) & vec4u(1u));
        return at_slots(word, colour * {{ slots // 2 }}u + rows * {{ slab.side // 2 }}u + x / 2u, index < vec4u({{ slab.size }}u));
#else
#set inner = slab.inner // 4
        let x = local / {{ slab.parts }}u % {{ slab.side }}u;
        let colour = local / {{ slab.parts * slab.side }}u;
        let index = local % {{ slab.parts }}u + k / 4u * {{ slab.parts }}u;  // in quads
        let quad = (index / {{ inner }}u * {{ slab.side }}u + x) * {{ inner }}u + index % {{ inner }}u;
        return at_quad(word, colour * {{ slots // 8 }}u + quad, index < {{ slab.size // 4 }}u);
#endif
    }
#endfor
    return Four();
}
#else

var<storage, read> members: array<u32>;  // [k][segment]

fn members_from(word: u32, segment: u32, k: u32) -> Four {
    let slots = vec4u({% for j in range(4) %}members[(k + {{ j }}u) * params.count + segment], {% endfor %});
    return at_slots(word, slots, slots != vec4u(NONE));
}
#endif

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
#include "sampling/measure/own_segment.wgsl"
    var sum = LaneCounts();
    for (var k = 0u; k < params.length; k += 4u) {
        let four = members_from(word, segment, k);
        sum = {{ "count_with_gaps(sum, four.down, four.gaps)" if vacancies else "count_lanes(sum, four.down)" }};
    }
    store_counts(word, segment, sum);
}
