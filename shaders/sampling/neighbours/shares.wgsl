// A part of counted.wgsl, for a resident workgroup. That would wait for its slot with most links, so before each
// colour its invocations count equal shares of them.
// `link_ranges` goes on with [colour][share], as the arguments of count_links and a 1. The last word of a slot's own
// entry has its first share, and in the high half how many it has.
const SHARE = {{ share }}u;
const SHARES = {{ shares }}u;
var<workgroup> shared_counts: array<array<vec4u, PACK * SHARES>, 2>;

// As count_links, for at most SHARE of them. With no loop, all loads start at once.
fn count_share(word: u32, start: u32, first: u32, end: u32) -> Counts {
#for four in range(share // 4)
    let is_link{{ four }} = vec4i({% for k in range(4) %}{{ 4 * four + k }}, {% endfor %}) < vec4i(i32(end - first));
    let down{{ four }} = select(vec4u(0u), pulling_down(word, start, first + {{ 4 * four }}u), is_link{{ four }});
#endfor
    var counts = LaneCounts();
#for four in range(0, share // 4, 2)
    counts = {{ "count_eight(counts, down%d, down%d)" % (four, four + 1) if four + 1 < share // 4 else "count_lanes(counts, down%d)" % four }};
#endfor
    return lane_bytes(counts);
}

fn count_shares(word: u32, colour: u32, member: u32) {
    for (var share = member; share < SHARES; share += WIDTH) {
        let range = link_ranges[{{ sizes }}u * job.slots + colour * SHARES + share];
        if range.w == 0u { break; }
        let bytes = count_share(word, range.x, range.y, range.z);
#for half in range(2)
        shared_counts[{{ half }}][word % PACK * SHARES + share] = bytes[{{ half }}];
#endfor
    }
}

fn first_counts(word: u32, range: vec4u) -> Counts {
    let first = word % PACK * SHARES + (range.w & 0xFFFFu);
    var bytes = Counts(shared_counts[0][first], shared_counts[1][first]);
    // The stride is 1. A compiler that knows it unrolls the loop, and takes so many registers that fewer workgroups fit.
    for (var further = 1u; further < (range.w >> 16u); further += min(job.words, 1u)) {
#for half in range(2)
        bytes[{{ half }}] += shared_counts[{{ half }}][first + further];
#endfor
    }
    return bytes;
}
