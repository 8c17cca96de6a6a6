// The second level: an invocation turns four lanes' counts, over a chunk of segments, into weighted sums.
#include "sampling/state/job.wgsl"

struct Params { first_word: u32, words: u32, total: u32, chunks: u32, lanes: u32, chunk: u32 }
var<uniform> params: Params;
var<storage, read> counts: array<u32>;
var<storage, read> segments: array<vec2u>;  // the row of weights; members << 2 | what a count takes away
var<storage, read> weights: array<vec4i>;   // [row][strip, if folded][reading]
var<storage, read_write> partials: array<i32>;  // [reading][lane][chunk]
#set blocks = (readings + 3) // 4

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let index = flat_index(invocation);
    let first_lane = index % 8u;  // the others lie 8, 16 and 24 further on
    let chunk = index / 8u % params.chunks;
    let word = index / 8u / params.chunks;
    if word >= params.words { return; }
#for reading in range(readings)
    var sum{{ reading }} = vec4i(0);
#endfor
    // `segments` is padded with empty ones, so that several loads can be under way at once.
    for (var first = chunk * params.chunk; first < min((chunk + 1u) * params.chunk, params.total); first += 4u) {
#for k in range(4)
        {
            let segment = segments[first + {{ k }}u];
            let bytes = counts[8u * (word * params.total + first + {{ k }}u) + first_lane];
            let count = (vec4u(bytes) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u);
            let spin = vec4i((segment.y >> 2u) - (segment.y & 3u) * count);
#for block in range(blocks)
#for strip in range(4 if folded else 1)
#set row = "(32u * segment.x + first_lane + " ~ 8 * strip ~ "u)" if folded else "segment.x"
            let weight{{ block }}_{{ strip }} = weights[{{ row }} * {{ blocks }}u + {{ block }}u];
#endfor
#endfor
#for reading in range(readings)
#set weight = "weight" ~ reading // 4 ~ "_%d." ~ "xyzw"[reading % 4]
            sum{{ reading }} += spin * vec4i({{ weight % 0 }}{% for strip in range(1, 4) if folded %}, {{ weight % strip }}{% endfor %});
#endfor
        }
#endfor
    }
#for k in range(4)
    {
        let lane = 32u * (params.first_word + word) + first_lane + {{ 8 * k }}u;
        if lane >= params.lanes { return; }
#for reading in range(readings)
        partials[({{ reading }}u * params.lanes + lane) * params.chunks + chunk] = sum{{ reading }}.{{ "xyzw"[k] }};
#endfor
    }
#endfor
}
