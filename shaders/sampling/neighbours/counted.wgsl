// Local fields of 32 lanes from counts: for each size of coupling, how many neighbours pull a spin down.
// An entry is a slot, with bit 31 for a reversed sign. A colour's units are its slots, those with most links first.
#include "gpu/popcount.wgsl"

var<storage, read> link_ranges: array<vec4u>;  // [size][unit]: its first four links, how many it has, its slot; see below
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

#if helped is defined
// A workgroup waits for its slot with most links, so before each colour all invocations count shares of such slots.
// `link_ranges` goes on with [colour][share], as the arguments of count_links. The last word of a slot's own entry
// has its first share, and in the high half the end of its last. It counts SHARE links itself.
const SHARE = {{ share }}u;
const SHARES = {{ shares }}u;
var<workgroup> shared_counts: array<array<vec4u, PACK * SHARES>, 2>;

fn help(word: u32, colour: u32, member: u32) {
    for (var share = member; share < SHARES; share += WIDTH) {
        let range = link_ranges[{{ sizes }}u * job.slots + colour * SHARES + share];
        if range.z == 0u { break; }
        let bytes = count_links(word, range.x, range.y, range.z);
#for half in range(2)
        shared_counts[{{ half }}][word % PACK * SHARES + share] = bytes[{{ half }}];
#endfor
    }
}

fn first_counts(word: u32, range: vec4u) -> Counts {
    var bytes = count_links(word, range.x, 0u, min(range.y, select(SHARE, MOST_LINKS, range.w == 0u)));
    for (var share = range.w & 0xFFFFu; share < (range.w >> 16u); share++) {
#for half in range(2)
        bytes[{{ half }}] += shared_counts[{{ half }}][word % PACK * SHARES + share];
#endfor
    }
    return bytes;
}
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
