//! The grammar of EO+, with the slips that the original game's scripts make.

use std::iter::Peekable;
use std::vec::IntoIter;

use super::Fault;
use super::lex::{Token, shortened, tokens};
use super::words::is_an_action;
use crate::content::report::choices;

const BLOCK_WORDS: [&str; 2] = ["main", "state"];
const MAIN_WORDS: [&str; 5] = ["questname", "version", "hidden", "hidden_end", "disabled"];
const STATE_WORDS: [&str; 7] = ["desc", "action", "rule", "goal", "if", "elseif", "else"];

#[derive(Default)]
pub(super) struct Outline {
    pub name: Option<(String, usize)>,
    pub hidden: bool,
    pub hidden_end: bool,
    pub disabled: bool,
    pub blocks: Vec<Block>,
    /// The slips that were read as their author must have meant them.
    pub remarks: Vec<Fault>,
}

/// One state, as it is written.
#[derive(Default)]
pub(super) struct Block {
    pub name: String,
    pub line: usize,
    pub description: Option<(String, usize)>,
    pub entries: Vec<Entry>,
}

pub(super) enum Entry {
    Step { condition: Option<Call>, is_alternative: bool, action: Call },
    Rule { condition: Call, action: Call, is_goal: bool },
}

impl Entry {
    fn always(action: Call) -> Self {
        Self::Step { condition: None, is_alternative: false, action }
    }

    /// Whether an action with no keyword, right after this entry, might be meant as part of it.
    fn seems_to_go_on(&self) -> bool {
        match self {
            Self::Step { condition: None, is_alternative: false, .. } => false,
            Self::Step { action, .. } | Self::Rule { action, .. } => {
                !action.name.eq_ignore_ascii_case("SetState")
            }
        }
    }
}

pub(super) struct Call {
    pub name: String,
    /// The arguments as text. Numbers are text too, since EOSERV accepts either form for the other.
    pub arguments: Vec<String>,
    pub line: usize,
}

/// Parses a script. After a fault, parsing resumes at the next line, so that one run finds every
/// fault.
pub(super) fn parse(script: &str, faults: &mut Vec<Fault>) -> Outline {
    let mut remarks = Vec::new();
    let tokens = tokens(script, faults, &mut remarks).into_iter().peekable();
    let mut parser = Parser { tokens, line: 1, faults, remarks: &mut remarks };
    let (mut outline, mut has_main) = (Outline::default(), false);
    while parser.tokens.peek().is_some() {
        let read = parser.keyword(&BLOCK_WORDS).and_then(|word| match word {
            "main" if std::mem::replace(&mut has_main, true) => {
                Err((parser.line, "a script has only one main block".into()))
            }
            "main" => parser.block(|parser| parser.main_entry(&mut outline)),
            _ => parser.state(&mut outline),
        });
        if let Err(fault) = read {
            parser.faults.push(fault);
            while parser.tokens.peek().is_some() && !parser.is_at_a_block() {
                parser.next();
            }
        }
    }
    if !has_main && faults.is_empty() {
        faults.push((1, r#"there is no main block; start with main { questname "…" }"#.into()));
    }
    Outline { remarks, ..outline }
}

struct Parser<'a, 'f> {
    tokens: Peekable<IntoIter<(Token<'a>, usize)>>,
    /// The line of the last token that was taken.
    line: usize,
    faults: &'f mut Vec<Fault>,
    remarks: &'f mut Vec<Fault>,
}

impl<'a> Parser<'a, '_> {
    fn next(&mut self) -> Option<Token<'a>> {
        let (token, line) = self.tokens.next()?;
        self.line = line;
        Some(token)
    }

    fn take<T>(&mut self, pick: impl FnOnce(&Token<'a>) -> Option<T>) -> Option<T> {
        let picked = pick(&self.tokens.peek()?.0)?;
        self.next();
        Some(picked)
    }

    /// Takes the next token if it is this sign, and says whether it was.
    fn sign(&mut self, sign: char) -> bool {
        self.take(|token| (*token == Token::Sign(sign)).then_some(sign)).is_some()
    }

    /// Returns the fault for a missing token, placed on the line of the token before it.
    fn expected(&mut self, wanted: &str) -> Fault {
        let found = match self.tokens.peek() {
            Some((token, line)) if *line == self.line => token.to_string(),
            Some(_) => "the end of the line".into(),
            None => "the end of the file".into(),
        };
        (self.line, format!("expected {wanted}, not {found}"))
    }

    fn word(&mut self, wanted: &str) -> Result<&'a str, Fault> {
        self.take(Token::word).ok_or_else(|| self.expected(wanted))
    }

    fn text(&mut self) -> Result<(String, usize), Fault> {
        let text =
            self.take(|it| if let Token::Text(text) = it { Some(text.clone()) } else { None });
        text.map(|text| (text, self.line)).ok_or_else(|| self.expected("text in quotes"))
    }

    /// Reads one of the `known` keywords. This always consumes a token, so callers' loops make
    /// progress.
    fn keyword(&mut self, known: &[&'static str]) -> Result<&'static str, Fault> {
        let message = match self.next() {
            Some(Token::Word(word)) => {
                let word = if word.eq_ignore_ascii_case("elif") { "elseif" } else { word };
                if let Some(found) = known.iter().find(|it| it.eq_ignore_ascii_case(word)) {
                    return Ok(found);
                }
                let word = shortened(word);
                format!("unknown keyword {word:?}{}", choices(&word, known))
            }
            Some(token) => format!("expected one of {}, not {token}", known.join(", ")),
            None => "the file ends too soon".into(),
        };
        Err((self.line, message))
    }

    fn is_at(&mut self, is_wanted: impl FnOnce(&Token<'a>) -> bool) -> bool {
        self.tokens.peek().is_some_and(|(token, _)| is_wanted(token))
    }

    fn is_at_a_block(&mut self) -> bool {
        self.is_at(|token| token.is_one_of(&BLOCK_WORDS))
    }

    fn block(
        &mut self,
        mut entry: impl FnMut(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        if !self.sign('{') {
            return Err(self.expected("{"));
        }
        let opened = self.line;
        while !self.sign('}') {
            if self.tokens.peek().is_none() || self.is_at_a_block() {
                return Err((opened, "this { is never closed; add a } after its block".into()));
            }
            if let Err(fault) = entry(self) {
                self.faults.push(fault);
                let line = self.line;
                let is_spoilt = |it: &(Token<'_>, usize)| it.1 == line && it.0 != Token::Sign('}');
                while self.tokens.next_if(is_spoilt).is_some() {}
            }
        }
        Ok(())
    }

    fn main_entry(&mut self, outline: &mut Outline) -> Result<(), Fault> {
        match self.keyword(&MAIN_WORDS)? {
            "questname" => outline.name = Some(self.text()?),
            "version" => drop(self.number().ok_or_else(|| self.expected("a number such as 1.0"))?),
            "hidden" => outline.hidden = true,
            "hidden_end" => outline.hidden_end = true,
            _ => outline.disabled = true,
        }
        Ok(())
    }

    fn number(&mut self) -> Option<String> {
        let is_numeric = |word: &str| word.chars().all(|c| c.is_ascii_digit() || ".-".contains(c));
        self.take(|token| token.word().filter(|word| is_numeric(word))).map(String::from)
    }

    fn state(&mut self, outline: &mut Outline) -> Result<(), Fault> {
        let name = self.word("the state's name")?.into();
        let mut block = Block { name, line: self.line, ..Block::default() };
        let read = self.block(|parser| parser.state_entry(&mut block));
        outline.blocks.push(block);
        read
    }

    fn state_entry(&mut self, block: &mut Block) -> Result<(), Fault> {
        if self.is_at(|token| token.word().is_some_and(is_an_action)) {
            let action = self.call("an action")?;
            if block.entries.last().is_some_and(Entry::seems_to_go_on) {
                let advice = format!("write action before {}, or give it a state", action.name);
                return Err((action.line, format!("an if or a rule has one action; {advice}")));
            }
            block.entries.push(Entry::always(action));
            return Ok(());
        }
        let entry = match self.keyword(&STATE_WORDS)? {
            "desc" => {
                block.description = Some(self.text()?);
                return Ok(());
            }
            word @ ("rule" | "goal") => self.rule(word)?,
            word => Entry::Step {
                condition: word.ends_with("if").then(|| self.call("a rule")).transpose()?,
                is_alternative: word.starts_with("else"),
                action: self.action()?,
            },
        };
        block.entries.push(entry);
        Ok(())
    }

    fn rule(&mut self, keyword: &str) -> Result<Entry, Fault> {
        let call = self.call("a rule")?;
        if is_an_action(&call.name)
            && self.is_at(|token| token.is_one_of(&STATE_WORDS) || *token == Token::Sign('}'))
        {
            let remark = format!("{} is an action, so {keyword} is read as action", call.name);
            self.remarks.push((call.line, remark));
            return Ok(Entry::always(call));
        }
        Ok(Entry::Rule { condition: call, action: self.action()?, is_goal: keyword == "goal" })
    }

    fn action(&mut self) -> Result<Call, Fault> {
        if self.take(|token| token.word().filter(|_| token.is_one_of(&["goto"]))).is_none() {
            return self.call("goto or an action");
        }
        let arguments = vec![self.word("a state's name after goto")?.into()];
        Ok(Call { name: "SetState".into(), arguments, line: self.line })
    }

    fn call(&mut self, wanted: &str) -> Result<Call, Fault> {
        // Leave a keyword unread, since it starts the next entry, which should still be parsed.
        let name = self.take(|token| token.word().filter(|_| !token.is_one_of(&STATE_WORDS)));
        let name = shortened(name.ok_or_else(|| self.expected(wanted))?);
        let mut call = Call { name, arguments: Vec::new(), line: self.line };
        if !self.sign('(') {
            return Err(self.expected(&format!("( after {}", call.name)));
        }
        while !self.sign(')') {
            if !call.arguments.is_empty() && !self.sign(',') {
                return Err(self.expected("a comma or )"));
            }
            let argument = self.number().or_else(|| Some(self.text().ok()?.0));
            call.arguments
                .push(argument.ok_or_else(|| self.expected("a number or text in quotes"))?);
        }
        Ok(call)
    }
}
