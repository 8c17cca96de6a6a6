// As thermal.wgsl, for unit vectors on a clean torus. An item is a quad of the first colour, with all its bonds,
// and the quad that faces it. Every term is rounded as it is there.
#include "sampling/terms/on_site.wgsl"

var<storage, read> strengths: array<f32>;  // J, then each site's h, which are all alike, in whole quanta

fn load_quad(word: u32, quad: u32) -> vec4u { return spins[word * {{ slots // 4 }}u + quad]; }
fn load_slot(word: u32, slot: u32) -> u32 { return load_quad(word, slot / 4u)[slot % 4u]; }
#include "sampling/neighbours/torus.wgsl"

#macro four_spins(name, function, arguments)
#for plane in range(planes)
    let {{ name }}{{ plane }} = bitcast<vec4f>({{ function }}(chain * PLANES + {{ plane }}u, {{ arguments }}));
#endfor
    let {{ name }} = array(
#for k in range(4)
        Spin({% for plane in range(planes) %}{{ name }}{{ plane }}[{{ k }}], {% endfor %}),
#endfor
    );
#endmacro

fn half_term(strength: f32, product: f32) -> i32 { return nearest(0.5 * strength * product); }

fn site_terms(spin: Spin) -> i32 {
    sums[2] += nearest({{ 2 ** weight_bits }}.0 * magnetization(spin));
    return half_term(strengths[1], along(spin)){% for name in on_site %} + half_term(-f32(params.{{ name }}), {{ name }}(spin)){% endfor %};
}

fn add_item(chain: u32, quad: u32, variant: u32) {
{{ four_spins("own", "load_quad", "quad") }}
{{ four_spins("facing", "load_quad", "quad + HALF") }}
    var half = 0;  // of under 2^9 terms with up to 22 bits
#for k in range(4)
    half += site_terms(own[{{ k }}]) + site_terms(facing[{{ k }}]);
#endfor
#for link in range(2 * torus | length)
    {
{{ four_spins("far", "neighbour", "quad, %du" % link) }}
#for k in range(4)
    half += half_term(strengths[0], pair(own[{{ k }}], far[{{ k }}]));
#endfor
    }
#endfor
    sums[0] += half >> 11u;
    sums[1] += 2 * (half & 0x7FF);
}
