//! Beliefs over time, and what its classes share: the filter model, and beliefs as tables.

mod crowd;
mod filter;
mod log;
mod smoother;

use std::sync::Arc;

use pyo3::{
    prelude::*,
    types::{PyDict, PyList, PyTuple},
};
use sepset::{CompileOptions, FilterModel, FilterOptions};

pub use self::{
    crowd::Crowd,
    filter::Filter,
    log::{Steps, empty_rows},
    smoother::Smoother,
};
use crate::{Object, arrays::Array, error::Result, model::Model, options::compile_keywords};

pub fn filter_model(
    model: &Model,
    pairs: Option<&Object>,
    adjustable: Option<&Object>,
    groups: Option<&Object>,
    lag: usize,
    mut compile: CompileOptions,
) -> Result<FilterModel> {
    compile.adjustable = model.optional_variables(adjustable)?.unwrap_or_default();
    let options = FilterOptions { compile, groups: model.sets(groups)?, lag, ..Default::default() };
    Ok(FilterModel::new(&model.network, &model.pairs(pairs)?, &options)?)
}

/// The keyword arguments that give this model again, but for those that the class does not take.
fn model_keywords<'py>(py: Python<'py>, process: &FilterModel, but: &[&str]) -> Result<Bound<'py, PyDict>> {
    let FilterOptions { compile, groups, lag, .. } = process.options();
    let keywords = compile_keywords(py, compile)?;
    keywords.set_item("pairs", process.pairs())?;
    keywords.set_item("groups", groups)?;
    keywords.set_item("lag", lag)?;
    but.iter().try_for_each(|name| keywords.del_item(name))?;
    Ok(keywords)
}

fn current_variables(process: &FilterModel) -> Vec<usize> {
    process.pairs().iter().map(|pair| pair.1).collect()
}

fn group_names<'py>(
    py: Python<'py>,
    model: &Model,
    process: &FilterModel,
) -> Result<Vec<Bound<'py, PyList>>> {
    process.groups().iter().map(|group| model.name_list(py, group)).collect()
}

/// A `Table` for each group of the belief that `write` gives.
fn belief_tables<'py>(
    py: Python<'py>,
    model: &Model,
    process: &FilterModel,
    write: impl FnOnce(&mut [f64]) -> Result<()>,
) -> Result<Vec<Array<'py, f64>>> {
    let (mut whole, mut start) = (Array::empty(py, &[process.belief_len()])?, 0);
    write(&mut whole)?;
    let whole = Object::from(whole);
    let table = |group: Vec<usize>| {
        Array::table_within(model, &group, &whole, start).inspect(|table| start += table.len())
    };
    process.groups().into_iter().map(table).collect()
}

/// A belief from a list with a table for each group, from the only group's table, or from all numbers end to end.
fn belief_numbers(model: &Arc<Model>, process: &FilterModel, belief: &Object) -> Result<Vec<f64>> {
    let groups = process.groups();
    let is_list = belief.is_instance_of::<PyList>() || belief.is_instance_of::<PyTuple>();
    if is_list && belief.len()? == groups.len() && belief.get_item(0).is_ok_and(|first| first.len().is_ok()) {
        let mut numbers = Vec::new();
        for (group, table) in groups.iter().zip(belief.try_iter()?) {
            numbers.extend_from_slice(&Array::over(model, group, &table?)?);
        }
        return Ok(numbers);
    }
    Ok(match &groups[..] {
        [group] => Array::over(model, group, belief)?.to_vec(),
        _ => Array::flat(belief, process.belief_len())?.to_vec(),
    })
}
