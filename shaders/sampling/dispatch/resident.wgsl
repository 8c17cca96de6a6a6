// The dispatcher for small models: a workgroup holds PACK words' spins in its own memory for many sweeps.
#include "sampling/state/job.wgsl"
#include "sampling/dispatch/store.wgsl"
#include rule

struct Params { key: vec2u, step: u32, sweeps: u32 }
var<uniform> params: Params;
var<storage, read> colour_starts: array<u32>;

const WIDTH = {{ width }}u;  // invocations for a word
const PACK = {{ pack }}u;
const SIZE = WIDTH * PACK * {{ sharers }}u;
#include "sampling/dispatch/sharing.wgsl"
#if by_quads
alias Unit = vec4u;
#else
alias Unit = u32;
#endif
var<storage, read_write> spins: array<Unit>;
var<workgroup> held: array<Unit, {{ held }}>;

fn units() -> u32 {
    return {{ (slots // (4 if by_quads else 1)) ~ "u" if torus else "job.quads" if by_quads else "job.slots" }};
}

fn held_index(word: u32, unit: u32) -> u32 { return word % (PACK * PLANES) * units() + unit; }
#if by_quads
fn load_quad(word: u32, quad: u32) -> vec4u { return held[held_index(word, quad)]; }
fn load_slot(word: u32, slot: u32) -> u32 { return held[held_index(word, slot / 4u)][slot % 4u]; }
fn write_quad(word: u32, quad: u32, value: vec4u) { held[held_index(word, quad)] = value; }
#else
fn load_slot(word: u32, slot: u32) -> u32 { return held[held_index(word, slot)]; }
fn write_slot(word: u32, slot: u32, value: u32) { held[held_index(word, slot)] = value; }
#endif

fn home_of(first_word: u32, index: u32) -> u32 {
#if bundle > 1
    return spin_index(first_word + index / (PLANES * units()), 0u, index % (PLANES * units()));
#else
    return first_word * PLANES * units() + index;
#endif
}

@compute @workgroup_size(SIZE)
fn main(invocation: Invocation) {
    let first_word = flat_group(invocation.group, invocation.groups) * PACK;
    if first_word >= job.words { return; }
    let count = min(PACK, job.words - first_word) * PLANES * units();
    for (var k = invocation.local; k < count; k += SIZE) { held[k] = spins[home_of(first_word, k)]; }
    workgroupBarrier();

    let word = first_word + invocation.local / WIDTH % PACK;
    take_sample_of(word * LANES);
    for (var sweep = 0u; sweep < params.sweeps; sweep++) {
        for (var colour = 0u; colour < job.colours; colour++) {
#if torus
            let first = colour * (units() / 2u);
            let end = first + units() / 2u;
#else
            let first = colour_starts[colour];
            let end = colour_starts[colour + 1u];
#endif
#if sharers > 1
            for (var start = first; start < end; start += WIDTH) {
                let unit = start + invocation.local % WIDTH;
                share_update(unit < end && word < job.words, invocation.local, word, unit, params.step + sweep, params.key);
                workgroupBarrier();
            }
#else
#if in_shares is defined
            count_shares(word, colour, invocation.local % WIDTH);
            workgroupBarrier();
#endif
            for (var unit = first + invocation.local % WIDTH; unit < end && word < job.words; unit += WIDTH) {
                update(word, unit, params.step + sweep, params.key);
            }
            workgroupBarrier();
#endif
        }
    }
    for (var k = invocation.local; k < count; k += SIZE) { spins[home_of(first_word, k)] = held[k]; }
}
