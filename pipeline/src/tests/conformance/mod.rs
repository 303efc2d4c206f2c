//! One suite, run on a folder, on the S3 server in this process, and on request on another:
//!
//! ```sh
//! ASPECTNEWS_TEST_S3=s3://bucket/prefix cargo test conformance::outside -- --ignored
//! ```

mod caching;
mod cleaning;
mod files;
mod repair;
mod running;

pub use files::large_file;

macro_rules! suite {
    ($($module:ident::$test:ident,)*) => {
        mod folder {$(
            #[test]
            fn $test() {
                super::$module::$test(&crate::tests::place::Place::folder());
            }
        )*}

        mod s3 {$(
            #[test]
            fn $test() {
                super::$module::$test(&crate::tests::place::Place::s3());
            }
        )*}

        mod outside {$(
            #[test]
            #[ignore = "needs ASPECTNEWS_TEST_S3 and the AWS_* variables of a loopback server"]
            fn $test() {
                super::$module::$test(&crate::tests::place::Place::outside());
            }
        )*}
    };
}

suite! {
    files::reading_creates_nothing,
    files::a_newer_format_is_refused,
    files::one_of_many_creators_wins_and_all_learn_which,
    files::a_large_file_comes_back_whole,
    files::a_folder_gives_files_as_they_are_spelled,
    files::what_people_made_is_never_replaced,
    caching::a_cached_value_comes_back_sound_or_not_at_all,
    caching::trimming_the_cache_spares_all_else,
    running::a_second_run_does_no_work_and_writes_nothing,
    running::a_map_resumes_after_its_committed_tasks,
    running::training_resumes_from_its_last_checkpoint,
    running::a_damaged_checkpoint_gives_way_to_an_older_one,
    running::a_stop_keeps_finished_work_and_starts_no_more,
    running::forcing_reruns_later_steps_only_if_the_result_changes,
    running::an_interrupted_forced_run_leaves_the_old_result_and_can_go_on,
    running::forcing_discards_unfinished_work_that_was_not_forced,
    running::two_runs_at_once_both_finish_with_the_same_rows,
    running::the_slower_of_two_runs_takes_the_faster_ones_result,
    running::sql_during_a_run_sees_whole_steps_only,
    running::a_run_tells_where_its_tables_and_files_are,
    running::runs_keep_their_last_settings_until_deleted,
    repair::a_flipped_bit_is_an_error_until_verify_and_run_mend_it,
    repair::truncated_and_missing_shards_are_rebuilt_without_verify,
    repair::an_interrupted_repair_goes_on,
    repair::a_file_restored_by_hand_needs_no_rerun,
    repair::a_damaged_model_is_retrained_and_nothing_after_it,
    repair::a_damaged_manifest_is_rebuilt_from_the_markers,
    repair::damage_to_an_unfinished_step_is_not_built_upon,
    repair::a_deleted_step_is_rebuilt_alone_even_after_gc,
    repair::a_damaged_record_stops_gc_and_is_mended_by_running,
    cleaning::gc_removes_just_the_steps_that_no_run_uses,
    cleaning::gc_spares_people_and_files_that_are_not_its_own,
    cleaning::gc_removes_a_result_that_a_forced_run_replaced,
    cleaning::gc_spares_a_run_in_progress,
    cleaning::gc_spares_a_run_in_progress_whose_name_was_taken_over,
    cleaning::gc_spares_what_came_into_use_after_it_was_listed,
}
