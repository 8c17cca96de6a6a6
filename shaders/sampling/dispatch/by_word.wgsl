// A dispatcher for many words, or on a processor for small ones: a workgroup takes one bundle through many sweeps, in device memory.
#include "sampling/dispatch/global.wgsl"
#include rule

struct Params { key: vec2u, step: u32, sweeps: u32 }
var<uniform> params: Params;
var<storage, read> colour_starts: array<u32>;

const SIZE = {{ width }}u;

@compute @workgroup_size(SIZE)
fn main(invocation: Invocation) {
    let word = BUNDLE * flat_group(invocation.group, invocation.groups);
    if word >= job.words { return; }
    take_sample_of(word * LANES);
    for (var sweep = 0u; sweep < params.sweeps; sweep++) {
        for (var colour = 0u; colour < job.colours; colour++) {
            let end = colour_starts[colour + 1u];
            for (var unit = colour_starts[colour] + invocation.local; unit < end; unit += SIZE) {
                update(word, unit, params.step + sweep, params.key);
            }
            storageBarrier();
        }
    }
}
