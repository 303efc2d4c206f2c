//! The pages and what they load, built into the binary.

/// Shows one item. Mechanical Turk would take a `$` and a brace in it for a column's name.
const ITEM_SCRIPT: &str = concat!(
    "'use strict';\n",
    include_str!("../web/dom.js"),
    include_str!("../web/prompts.js"),
    include_str!("../web/text.js"),
    include_str!("../web/choices.js"),
    include_str!("../web/rate.js"),
    include_str!("../web/mark.js"),
    include_str!("../web/write.js"),
    include_str!("../web/judge.js"),
    include_str!("../web/item.js"),
);

const NET_SCRIPT: &str = include_str!("../web/net.js");

pub(crate) const STYLE: &str = include_str!("../web/app.css");
pub(crate) const ANNOTATOR_PAGE: &str = include_str!("../web/annotator.html");
pub(crate) const OWNER_TEMPLATE: &str = include_str!("../web/owner.html");

pub(crate) const REVIEW_PAGE: &str = include_str!("../web/review/page.html");
pub(crate) const REVIEW_STYLE: &str = include_str!("../web/review/review.css");

pub(crate) fn review_script() -> String {
    let parts = [
        "'use strict';\n",
        include_str!("../web/dom.js"),
        NET_SCRIPT,
        include_str!("../web/review/session.js"),
        include_str!("../web/review/grid.js"),
        include_str!("../web/review/passage.js"),
        include_str!("../web/review/lesson.js"),
        include_str!("../web/review/page.js"),
    ];
    parts.concat()
}

pub(crate) fn annotator_script() -> String {
    let parts = [
        ITEM_SCRIPT,
        NET_SCRIPT,
        include_str!("../web/drafts.js"),
        include_str!("../web/pause.js"),
        include_str!("../web/crowd.js"),
        include_str!("../web/annotator.js"),
    ];
    parts.concat()
}

pub(crate) fn owner_script() -> String {
    let parts = [
        "'use strict';\n",
        include_str!("../web/dom.js"),
        include_str!("../web/prompts.js"),
        NET_SCRIPT,
        include_str!("../web/owner.js"),
    ];
    parts.concat()
}

pub(crate) fn turk_template() -> String {
    let (page, script) = (include_str!("../web/turk.html"), include_str!("../web/turk.js"));
    format!("<style>\n{STYLE}</style>\n{page}<script>\n{ITEM_SCRIPT}{script}</script>\n")
}
