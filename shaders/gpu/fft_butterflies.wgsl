// Forward DFTs of a few points, in registers. `butterflies` lists (size, factor, roots of unity), smallest first;
// a prime's factor is 1.

fn times(a: Complex, b: Complex) -> Complex {
    return Complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

fn times_minus_i(a: Complex) -> Complex {
    return Complex(a.y, -a.x);
}

fn conjugate(a: Complex) -> Complex {
    return Complex(a.x, -a.y);
}

#for size, factor, roots in butterflies
fn dft{{ size }}(x: array<Complex, {{ size }}>) -> array<Complex, {{ size }}> {
#if size == 1
    return x;
#elif size == 2
    return array(x[0] + x[1], x[0] - x[1]);
#elif factor == 1
    // Points j and size - j share a cosine, and so do results k and size - k.
    #set half = range(1, size // 2 + 1)
    #for j in half
    let sum{{ j }} = x[{{ j }}] + x[{{ size - j }}];
    let difference{{ j }} = times_minus_i(x[{{ size - j }}] - x[{{ j }}]);
    #endfor
    #for k in half
    let even{{ k }} = x[0]{% for j in half %} + sum{{ j }} * ({{ roots[j * k % size].real }}){% endfor %};
    let odd{{ k }} = {% for j in half %}{{ " + " if j > 1 }}difference{{ j }} * ({{ roots[j * k % size].imag }}){% endfor %};
    #endfor
    return array(
        x[0]{% for j in half %} + sum{{ j }}{% endfor %},
        {% for k in half %}even{{ k }} + odd{{ k }}, {% endfor %}
        {% for k in half | reverse %}even{{ k }} - odd{{ k }}, {% endfor %}
    );
#else
    // Cooley and Tukey: `rest` DFTs of `factor` points, twiddles, then `factor` DFTs of `rest` points.
    #set rest = size // factor
    #for j in range(rest)
    let a{{ j }} = dft{{ factor }}(array({% for i in range(factor) %}x[{{ j + i * rest }}], {% endfor %}));
    #endfor
    #for k in range(factor)
    let b{{ k }} = dft{{ rest }}(array(
        #for j in range(rest)
        #if j * k == 0
        a{{ j }}[{{ k }}],
        #elif 4 * j * k == size
        times_minus_i(a{{ j }}[{{ k }}]),
        #else
        times(a{{ j }}[{{ k }}], Complex({{ roots[j * k].real }}, {{ roots[j * k].imag }})),
        #endif
        #endfor
    ));
    #endfor
    return array({% for k in range(size) %}b{{ k % factor }}[{{ k // factor }}], {% endfor %});
#endif
}
#endfor
