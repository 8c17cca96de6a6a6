// A dispatcher for many words: a workgroup takes `turns` bundles, one after another, through many sweeps in device memory.
#include "sampling/dispatch/global.wgsl"
#include rule

struct Params { key: vec2u, step: u32, sweeps: u32, turns: u32 }
var<uniform> params: Params;
var<storage, read> colour_starts: array<u32>;

const SIZE = {{ width }}u;

@compute @workgroup_size(SIZE)
fn main(invocation: Invocation) {
    let first = BUNDLE * params.turns * flat_group(invocation.group, invocation.groups);
    for (var word = first; word < min(first + BUNDLE * params.turns, job.words); word += BUNDLE) {
        take_sample_of(word * LANES);
        for (var sweep = 0u; sweep < params.sweeps; sweep++) {
            for (var colour = 0u; colour < job.colours; colour++) {
#if torus
                const UNITS = {{ slots // (8 if by_quads else 2) }}u;
                let start = colour * UNITS;
                let end = start + UNITS;
#else
                let start = colour_starts[colour];
                let end = colour_starts[colour + 1u];
#endif
                for (var unit = start + invocation.local; unit < end; unit += SIZE) {
                    update(word, unit, params.step + sweep, params.key);
                }
                storageBarrier();
            }
        }
    }
}
