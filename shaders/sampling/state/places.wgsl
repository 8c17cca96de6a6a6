// A site's place, and back. A place is a slot, or lane * slots + slot when the lattice is folded.
#include "sampling/state/job.wgsl"
#if torus

fn colour_of_row(row: u32) -> u32 {
    var sum = 0u;
    var rest = row;
#for side in torus[:-1] | reverse
    sum += rest % {{ side }}u;
    rest /= {{ side }}u;
#endfor
    return sum & 1u;
}

fn place_of(site: u32) -> u32 {
    let within = site % {{ slots }}u;
    let colour = (colour_of_row(within / {{ torus[-1] }}u) + within) & 1u;
    return site - within + colour * {{ slots // 2 }}u + within / 2u;
}

fn site_of(place: u32) -> u32 {
    let even = 2u * (place % {{ slots // 2 }}u);
    let colour = place / {{ slots // 2 }}u;
    return place - place % {{ slots }}u + even + ((colour_of_row(even / {{ torus[-1] }}u) + colour) & 1u);
}
#else

var<storage, read> places: array<u32>;  // each site's slot, then each slot's site or NONE

fn place_of(site: u32) -> u32 { return places[site]; }
fn site_of(place: u32) -> u32 { return places[job.sites + place]; }
#endif
