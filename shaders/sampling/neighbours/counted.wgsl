// Local fields of 32 lanes from counts: for each size of coupling, how many neighbours pull a spin down.
// An entry is a slot, with bit 31 for a negative coupling and 30 for no bond.
#include "gpu/popcount.wgsl"

var<storage, read> link_ranges: array<vec2u>;  // [size][slot]: its first four links, and how many fours it has
var<storage, read> links: array<vec4u>;
var<storage, read> sizes: array<f32>;
var<storage, read> site_fields: array<f32>;  // [sample][slot], with every neighbour pulling up

const MOST_FOURS = 62u;  // so that a count fits a byte

fn field_at(slot: u32, sample: u32) -> f32 { return site_fields[sample * job.slots + slot]; }

fn pulling_down(word: u32, first: u32, four: u32) -> vec4u {
    let entry = links[first + four{{ " * job.slots" if in_columns }}];
    let slot = entry & vec4u(0x3FFFFFFFu);
    let down = vec4u({% for k in "xyzw" %}load_slot(word, slot.{{ k }}), {% endfor %});
    let flags = bitcast<vec4i>(entry);
    return (down ^ bitcast<vec4u>(flags >> vec4u(31u))) & ~bitcast<vec4u>(flags << vec4u(1u) >> vec4u(31u));
}

fn with_neighbours(own: Fields, word: u32, slot: u32) -> Fields {
    var fields = own;
    for (var size = 0u; size < {{ sizes }}u; size++) {
        let range = link_ranges[size * job.slots + slot];
        for (var four = 0u; four < range.y;) {
            var counts = LaneCounts();
            let end = min(four + MOST_FOURS, range.y);
            for (; four + 1u < end; four += 2u) {
                let both = array(pulling_down(word, range.x, four), pulling_down(word, range.x, four + 1u));
                counts = count_lanes(count_lanes(counts, both[0]), both[1]);
            }
            if four < end { counts = count_lanes(counts, pulling_down(word, range.x, four)); }
            four = end;
            let bytes = lane_bytes(counts);
#for block in range(8)
            fields[{{ block }}] -= 2.0 * sizes[size] * vec4f((bytes[{{ block % 2 }}] >> vec4u({{ 8 * (block // 2) }}u)) & vec4u(255u));
#endfor
        }
    }
    return fields;
}
