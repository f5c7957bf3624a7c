//! Writing sessions as transcripts.

use crate::labs::hanoi::game::{Game, Setup, get_tower};
use crate::text::visible;

/// A `$` line that reads back as these words.
pub fn command_line<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let quoted = |word: &str| {
        let is_plain = !word.is_empty()
            && word
                .chars()
                .all(|c| c.is_alphanumeric() || "-_./=+,:@".contains(c));
        if is_plain {
            word.into()
        } else {
            format!("'{}'", visible(word).replace('\'', r#"'"'"'"#))
        }
    };
    format!(
        "$ {}\n",
        words.into_iter().map(quoted).collect::<Vec<_>>().join(" ")
    )
}

/// What the terminal shows when the engine is given these answers, up to its end or its next prompt.
pub fn game_session<'a>(setup: Setup, answers: impl IntoIterator<Item = &'a str>) -> String {
    let mut game = Game::new(setup);
    let mut session = String::new();
    game.write_reply(&mut session);
    for answer in answers {
        if game.is_over() {
            break;
        }
        session.extend([answer, "\n"]);
        game.answer(get_tower(answer));
        game.write_reply(&mut session);
    }
    session
}
