// Draws bond signs or vacancies as numerics/disorder.py does, and gives each lane its sample's bit.
// An entry names one or two bonds or sites, and its bit is set if either was drawn.
#include "sampling/state/job.wgsl"
#include "gpu/bernoulli.wgsl"

struct Params { key: vec2u, threshold: vec2u, count: u32 }
var<uniform> params: Params;
var<storage, read> entries: array<vec2u>;
var<storage, read_write> drawn: array<u32>;  // [word][entry]

fn draw(item: u32, sample_word: u32) -> u32 {
    if item == NONE { return 0u; }
    return bernoulli(vec3u(item / 4u, sample_word, 0u), params.key, params.threshold)[item % 4u];
}

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let index = flat_index(invocation);
    let word = index / params.count;
    if word >= job.words { return; }
    let entry = entries[index % params.count];
    var lanes = 0u;
    var lane = 0u;
    while lane < 32u {
        let sample_word = (job.first_sample + sample_of(32u * word + lane)) / 32u;
        let samples = draw(entry.x, sample_word) | draw(entry.y, sample_word);
        for (; lane < 32u; lane++) {
            let sample = job.first_sample + sample_of(32u * word + lane);
            if sample / 32u != sample_word { break; }
            lanes |= ((samples >> (sample % 32u)) & 1u) << lane;
        }
    }
    drawn[index] = lanes;
}
