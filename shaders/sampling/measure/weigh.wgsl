// The second level: an invocation turns one lane's counts, over a chunk of segments, into weighted sums.
#include "sampling/job.wgsl"

struct Params { first_word: u32, words: u32, total: u32, chunks: u32, lanes: u32 }
var<uniform> params: Params;
var<storage, read> counts: array<u32>;
var<storage, read> segments: array<vec2u>;  // the row of weights; members << 2 | what a count takes away
var<storage, read> weights: array<vec4i>;   // [row][strip, if folded][reading]
var<storage, read_write> partials: array<i32>;  // [reading][lane][chunk]

const CHUNK = {{ chunk }}u;
#set blocks = (readings + 3) // 4

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let index = flat_index(invocation);
    let lane = index % 32u;
    let chunk = index / 32u % params.chunks;
    let word = index / 32u / params.chunks;
    let chain = 32u * (params.first_word + word) + lane;
    if word >= params.words || chain >= params.lanes { return; }
#for block in range(blocks)
    var sum{{ block }} = vec4i(0);
#endfor
    // `segments` is padded with empty ones, so that the loop's body can be long.
    for (var first = chunk * CHUNK; first < min((chunk + 1u) * CHUNK, params.total); first += 8u) {
#for k in range(8)
        {
            let segment = segments[first + {{ k }}u];
            let count = (counts[8u * (word * params.total + first + {{ k }}u) + lane % 8u] >> (lane & 24u)) & 255u;
            let spin = i32(segment.y >> 2u) - i32((segment.y & 3u) * count);
            let row = {{ "32u * segment.x + lane" if folded else "segment.x" }};
#for block in range(blocks)
            sum{{ block }} += spin * weights[row * {{ blocks }}u + {{ block }}u];
#endfor
        }
#endfor
    }
#for reading in range(readings)
    partials[({{ reading }}u * params.lanes + chain) * params.chunks + chunk] = sum{{ reading // 4 }}.{{ "xyzw"[reading % 4] }};
#endfor
}
