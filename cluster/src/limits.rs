//! Queries that DataFusion answers and Ballista 55 gets wrong, mostly with no error. The tests
//! compare the two on many queries.

use std::sync::Arc;

use datafusion::common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion::error::Result;
use datafusion::logical_expr::{Expr, JoinType, LogicalPlan};
use datafusion::physical_plan::joins::NestedLoopJoinExec;
use datafusion::physical_plan::repartition::RepartitionExec;
use datafusion::physical_plan::sorts::sort::SortExec;
use datafusion::physical_plan::streaming::StreamingTableExec;
use datafusion::physical_plan::{ExecutionPlan, ExecutionPlanProperties};

/// What in the query, as it was written, must run in one process.
pub(crate) fn in_query(query: &LogicalPlan) -> Result<Option<&'static str>> {
    // Ballista makes it a join, which multiplies the rows where DataFusion reports an error.
    let may_have_rows = |expression: &Expr| {
        Ok(matches!(expression, Expr::ScalarSubquery(it)
            if it.outer_ref_columns.is_empty() && it.subquery.max_rows().is_none_or(|rows| rows > 1)))
    };
    let mut found = None;
    query.apply_with_subqueries(|node| {
        if node.expressions().iter().any(|it| it.exists(may_have_rows).unwrap_or(true)) {
            found = Some("a scalar subquery with no aggregate and no LIMIT 1");
        }
        match node {
            // Its wire format loses FILTER, IGNORE NULLS, and that a window was reversed.
            LogicalPlan::Window(_) => found = Some("a window function"),
            LogicalPlan::RecursiveQuery(_) => found = Some("a recursive query"),
            _ => {}
        }
        Ok(TreeNodeRecursion::Continue)
    })?;
    Ok(found)
}

/// The same of its physical plan.
pub(crate) fn in_plan(plan: &Arc<dyn ExecutionPlan>) -> Result<Option<&'static str>> {
    // It finds unmatched rows in memory that its partitions share. Each of Ballista's tasks would
    // take most rows for unmatched.
    let is_split = |join: &NestedLoopJoinExec| {
        *join.join_type() != JoinType::Inner
            && join.right().output_partitioning().partition_count() > 1
    };
    if plan.exists(|operator| Ok(operator.is::<StreamingTableExec>()))? {
        return Ok(Some("a large file"));
    }
    let found = plan.exists(|operator| Ok(operator.downcast_ref().is_some_and(is_split)))?;
    Ok(found.then_some("an outer join or EXISTS with no `=`"))
}

/// DataFusion can repartition rows and keep their order. A shuffle does not, and a merge join above
/// it would miss rows, so this sorts them again.
pub(crate) fn mended(plan: Arc<dyn ExecutionPlan>) -> Result<Arc<dyn ExecutionPlan>> {
    let sort_again = |operator: Arc<dyn ExecutionPlan>| {
        let order = operator.output_ordering().filter(|_| operator.is::<RepartitionExec>());
        Ok(match order.cloned() {
            Some(order) => {
                let sort = SortExec::new(order, operator).with_preserve_partitioning(true);
                Transformed::yes(Arc::new(sort) as _)
            }
            None => Transformed::no(operator),
        })
    };
    Ok(plan.transform_up(sort_again)?.data)
}
