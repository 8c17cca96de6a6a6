// The matrices of tensor bonds, in -S·M·S'. A row of the table holds M over its norm, and then the norm.
#include "sampling/terms/on_site.wgsl"

fn tensor_row(bond: u32) -> u32 { return u32(term_tables[{{ table_starts.exchange_rows }}u + bond]); }
fn tensor_norm(row: u32) -> f32 { return term_tables[{{ table_starts.exchange + 9 }}u + 10u * row]; }
fn tensor_times(row: u32, spin: Spin) -> Spin { return matrix_times({{ table_starts.exchange }}u + 10u * row, spin); }
