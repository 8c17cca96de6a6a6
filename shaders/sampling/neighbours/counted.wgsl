// Local fields of 32 lanes from counts: for each size of coupling, how many neighbours pull a spin down.
// An entry is a slot, with bit 31 for a reversed sign. A colour's units are its slots, those with most links first.
#include "gpu/popcount.wgsl"

var<storage, read> link_ranges: array<vec4u>;  // [size][unit]: its first four links, how many it has, its slot, its shares
var<storage, read> links: array<vec4u>;
var<storage, read> sizes: array<f32>;
var<storage, read> site_fields: array<f32>;  // [sample][slot], with every neighbour pulling up

const MOST_LINKS = 248u;  // so that a count fits a byte
alias Counts = array<vec4u, 2>;  // as lane_bytes has them

fn slot_of(unit: u32) -> u32 { return link_ranges[unit].z; }
fn field_at(slot: u32, sample: u32) -> f32 { return site_fields[sample * job.slots + slot]; }

fn pulling_down(word: u32, first: u32, link: u32) -> vec4u {
    let entry = links[first + link / 4u{{ " * job.slots" if in_columns }}];
    let slot = entry{{ " & vec4u(0x7FFFFFFFu)" if signed }};
    let down = vec4u({% for k in "xyzw" %}load_slot(word, slot.{{ k }}), {% endfor %});
    return down{{ " ^ bitcast<vec4u>(bitcast<vec4i>(entry) >> vec4u(31u))" if signed }};
}

// Links `first` to `end` of a slot whose own start at `start`.
fn count_links(word: u32, start: u32, first: u32, end: u32) -> Counts {
    var counts = LaneCounts();
    var link = first;
    for (; link + 8u <= end; link += 8u) {
        counts = count_eight(counts, pulling_down(word, start, link), pulling_down(word, start, link + 4u));
    }
    for (; link < end; link += 4u) {
        let is_link = link + vec4u(0u, 1u, 2u, 3u) < vec4u(end);
        counts = count_lanes(counts, select(vec4u(0u), pulling_down(word, start, link), is_link));
    }
    return lane_bytes(counts);
}

fn with_counts(own: Fields, size: u32, bytes: Counts) -> Fields {
    return Fields(
#for block in range(8)
        own[{{ block }}] - {{ 2 / 256 ** (block // 2) }} * sizes[size] * vec4f(bytes[{{ block % 2 }}] & vec4u({{ 255 * 256 ** (block // 2) }}u)),
#endfor
    );
}

#if in_shares is defined
#include "sampling/neighbours/shares.wgsl"
#else
fn first_counts(word: u32, range: vec4u) -> Counts { return count_links(word, range.x, 0u, min(range.y, MOST_LINKS)); }
#endif

fn with_neighbours(own: Fields, word: u32, unit: u32) -> Fields {
    var fields = own;
    for (var size = 0u; size < {{ sizes }}u; size++) {
        let range = link_ranges[size * job.slots + unit];
        fields = with_counts(fields, size, first_counts(word, range));
#if has_hubs
        for (var first = MOST_LINKS; first < range.y; first += MOST_LINKS) {
            fields = with_counts(fields, size, count_links(word, range.x, first, min(first + MOST_LINKS, range.y)));
        }
#endif
    }
    return fields;
}
