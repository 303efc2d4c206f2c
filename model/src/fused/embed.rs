//! The embeddings as one op: look up, add, normalise, drop.

use candle_core::{CpuStorage, CustomOp1, Layout, Result, Shape, Tensor};
use rayon::prelude::*;

use super::ops::{Slot, values, with_values};
use super::{block_rows, zeros};
use crate::kernels::dropout::Dropout;
use crate::kernels::norm::{NormTape, norm, norm_backward};
use crate::kernels::pack::Format;
use crate::kernels::vector::add;
use crate::parameter::Parameter;

/// `tables` are each table with the row that each token takes from it. Returns `[tokens, width]`.
pub(crate) fn embed(
    tables: Vec<(Parameter, Vec<u32>)>,
    norm: &Parameter,
    epsilon: f32,
    dropout: Dropout,
) -> Result<Tensor> {
    let tape = Slot::new(norm.is_trained());
    norm.values.apply_op1(EmbedOp { tables, norm: norm.clone(), epsilon, dropout, tape })
}

struct EmbedOp {
    tables: Vec<(Parameter, Vec<u32>)>,
    norm: Parameter,
    epsilon: f32,
    dropout: Dropout,
    tape: Slot<Vec<NormTape>>,
}

impl CustomOp1 for EmbedOp {
    fn name(&self) -> &'static str {
        "embeddings"
    }

    fn cpu_fwd(&self, storage: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let parameters = values(storage, layout)?;
        let (tokens, width) = (self.tables[0].1.len(), parameters.len() / 2);
        let rows = block_rows(tokens, Format::F32);
        let mut out = zeros(tokens * width);
        let block = |(index, block): (usize, &mut [f32])| {
            for (table, ids) in &self.tables {
                with_values(&table.values, |table| {
                    for (row, id) in block.chunks_exact_mut(width).zip(&ids[index * rows..]) {
                        add(row, &table[*id as usize * width..][..width]);
                    }
                })?;
            }
            let tape = norm(block, parameters, self.epsilon, self.tape.wanted);
            self.dropout.apply(block, width, index * rows);
            Ok(tape)
        };
        self.tape.swap(Some(
            out.par_chunks_mut(rows * width).enumerate().map(block).collect::<Result<_>>()?,
        ));
        Ok((CpuStorage::F32(out), (tokens, width).into()))
    }

    fn bwd(&self, parameters: &Tensor, _: &Tensor, gradient: &Tensor) -> Result<Option<Tensor>> {
        let (tapes, parameters) = (self.tape.take()?, parameters.to_vec1::<f32>()?);
        let (tokens, width) = gradient.dims2()?;
        let rows = block_rows(tokens, Format::F32);
        let block = |(index, (block, tape)): (usize, (&[f32], &NormTape))| {
            let mut block = block.to_vec();
            self.dropout.apply(&mut block, width, index * rows);
            let sums = norm_backward(&mut block, &parameters, tape);
            (block, sums)
        };
        let blocks: Vec<_> = with_values(gradient, |gradient| {
            gradient.par_chunks(rows * width).zip(&tapes).enumerate().map(block).collect()
        })?;
        blocks.iter().for_each(|(_, sums)| add(&mut self.norm.gradient(), sums));
        self.tables.par_iter().filter(|(table, _)| table.is_trained()).for_each(|(table, ids)| {
            let mut total = table.gradient();
            for (row, id) in blocks.iter().flat_map(|(block, _)| block.chunks_exact(width)).zip(ids)
            {
                add(&mut total[*id as usize * width..][..width], row);
            }
        });
        Ok(None)
    }
}
