use super::*;

fn ann(level: i32) -> Credentials {
    let name = "ann".into();
    let admin = AdminStanding { id: 1, name, level, is_frozen: false, muted_until_ms: 0 };
    Credentials { account: 1, password_hash: "hash".into(), is_banned: false, admins: vec![admin] }
}

#[test]
fn a_sign_in_lasts_twelve_hours() {
    let all = SignIns::default();
    let sign_in = all.begin("annbot", ann(1), 5).unwrap();
    assert_eq!([all.live(43_200_004).len(), all.live(43_200_005).len()], [1, 0]);
    assert!(sign_in.admin(0).is_none() && all.find(&sign_in.token).is_none());
}

#[test]
fn past_either_limit_the_oldest_sign_in_ends() {
    let all = SignIns::default();
    let begin = |account: &str| all.begin(account, ann(1), 0).unwrap();
    let (other, own) = (begin("bobot"), Vec::from_iter((0..9).map(|_| begin("annbot"))));
    let is_live = |sign_in: &SignIn| sign_in.admin(0).is_some();
    assert_eq!([&other, &own[0], &own[1]].map(|it| is_live(it)), [true, false, true]);
    (0..248).for_each(|number| drop(begin(&number.to_string())));
    assert_eq!((all.live(0).len(), is_live(&other), is_live(&own[1])), (256, false, true));
}

#[test]
fn a_promotion_is_taken_in_and_any_step_down_from_it_is_final() {
    let sign_in = SignIns::default().begin("annbot", ann(2), 0).unwrap();
    let level_after = |level| {
        sign_in.follow(Some(ann(level)), 0);
        sign_in.admin(0).map(|admin| admin.level)
    };
    assert_eq!([2, 4, 3, 4].map(level_after), [Some(2), Some(4), None, None]);
}
