//! The English words that [`Facts`](super::Facts) treats specially. A word that is missing here
//! costs a repeat at worst, since an unknown word counts as a fact.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::rouge::porter::stem;

pub(super) const UNITS: &str = "zero one two three four five six seven eight nine ten eleven \
    twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
pub(super) const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
pub(super) const SIGNS: &str = "$€£¥₹%";
/// The auxiliaries of the passive voice.
pub(super) const FORMS_OF_BE: &str = "is are was were be been being";
pub(super) const CLAUSE_OPENERS: &str = "and said say says that which while who";

/// These state no fact.
pub(super) const COMMON: &str = "a an the and also as at be been being by did do does for from had \
    has have in into is are it its of on people per s said say says that their them there these \
    they this those to total was were which while who with st nd rd th";

/// These take something back, so a sentence that lacks one is news too. A `/` joins those that say
/// the same.
const QUALIFIERS: &str = "not/no/cannot never none nobody neither without against \
    may/might/could will would should must if unless \
    alleged/allegedly/accused/suspected reportedly expected/likely unlikely feared \
    thought/believed possibly/perhaps probably apparently/appears/appeared seems/seemed \
    claim/claims/claimed rumoured/rumored unconfirmed \
    plan/plans/planned/planning proposed considering threatened tried/attempted failed \
    deny/denies/denied refused former";

/// Words that say the same in the news. Their regular endings need no listing.
const SYNONYMS: &str = "thousand/k million/m/mn billion/bn trillion/tn $/dollar €/euro £/pound \
    %/percent/cent km/kilometre/kilometer kg/kilogram/kilo metre/meter \
    about/around/roughly/approximately almost/nearly near/nearby after/following \
    he/him/his she/her i/me/my we/us/our man/men woman/women child/children/kid \
    rise/rose/risen/increase/grow/grew/grown/climb/jump raise/hike \
    fall/fell/fallen/decrease/drop/decline cut/reduce/lower \
    begin/began/begun/start/launch end/finish close/shut stop/halt delay/postpone cancel/scrap \
    win/won lose/lost beat/beaten/defeat buy/bought/purchase/acquire sell/sold pay/paid \
    hire/appoint resign/quit sack/dismiss leave/left flee/fled find/found/discover \
    hit/strike/struck get/got/receive give/gave/given take/took/taken make/made hold/held \
    tell/told send/sent build/built/construct steal/stole/stolen break/broke/broken \
    sink/sank/sunk meet/met show/shown help/aid/assist need/require happen/occur \
    kill/die/dead/death injure/injury/hurt/wound rescue/save arrest/detain release/freed \
    jail/prison/imprison convict/guilty destroy/demolish repair/fix/mend ban/prohibit \
    investigate/investigation/inquiry/probe earthquake/quake fire/blaze blast/explosion \
    crash/collision police/officer official/authority company/firm/business home/house \
    car/vehicle plane/aircraft shop/store worker/employee/staff student/pupil doctor/physician \
    protest/demonstration power/electricity big/large/huge";

static QUALIFIER_OF: LazyLock<HashMap<&str, &str>> =
    LazyLock::new(|| members(QUALIFIERS).collect());
static SYNONYMS_OF: LazyLock<HashMap<String, &str>> =
    LazyLock::new(|| members(SYNONYMS).map(|(word, group)| (root(word), group)).collect());

fn members(groups: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    groups.split(' ').flat_map(|group| group.split('/').map(move |word| (word, group)))
}

fn root(word: &str) -> String {
    if word.len() > 3 && word.is_ascii() { stem(word) } else { word.to_owned() }
}

pub(super) fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|each| each == word)
}

pub(super) fn qualifier(word: &str) -> Option<&'static str> {
    QUALIFIER_OF.get(word).copied()
}

/// The same for all the forms and synonyms of `word`, which is in lower case.
pub(super) fn sense(word: &str) -> String {
    let root = root(word);
    let group = qualifier(word).or_else(|| SYNONYMS_OF.get(&root).copied());
    group.map_or(root, str::to_owned)
}
