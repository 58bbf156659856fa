//! Tiles, directions and how far a client sees.

use eolib::protocol::{Coords, Direction};

/// The four directions, in the protocol's order.
pub(crate) const DIRECTIONS: [Direction; 4] =
    [Direction::Down, Direction::Left, Direction::Up, Direction::Right];

/// A client sees this many steps in every direction.
pub(crate) const VIEW: i32 = 11;

/// The isometric screen shows further towards the lower right.
pub(crate) const FURTHEST_VIEW: i32 = 14;

/// An NPC that is sent here has left the view. Clients are used to this tile from EOSERV.
pub(crate) const OUT_OF_VIEW: Coords = at(252, 252);

pub(crate) const fn at(x: i32, y: i32) -> Coords {
    Coords { x, y }
}

pub(crate) fn pair(tile: Coords) -> (i32, i32) {
    (tile.x, tile.y)
}

/// Returns the Manhattan distance.
pub(crate) fn distance(a: Coords, b: Coords) -> i32 {
    (a.x - b.x).abs() + (a.y - b.y).abs()
}

/// Says whether a tile is in a viewer's view. It is not symmetric: A can see B while B cannot see
/// A.
pub(crate) fn sees(viewer: Coords, other: Coords) -> bool {
    let lower_right = (other.x > viewer.x) & (other.y > viewer.y);
    distance(viewer, other) <= if lower_right { FURTHEST_VIEW } else { VIEW }
}

pub(crate) fn ahead(from: Coords, direction: Direction) -> Coords {
    match direction {
        Direction::Down => at(from.x, from.y + 1),
        Direction::Left => at(from.x - 1, from.y),
        Direction::Up => at(from.x, from.y - 1),
        Direction::Right => at(from.x + 1, from.y),
        Direction::Unrecognized(_) => from,
    }
}

/// Returns the direction of a neighbouring tile, or `None` for any other tile.
pub(crate) fn direction_to(from: Coords, to: Coords) -> Option<Direction> {
    DIRECTIONS.into_iter().find(|direction| ahead(from, *direction) == to)
}

/// Returns the square of the straight-line distance, which compares exactly.
pub(crate) fn span_squared(a: Coords, b: Coords) -> i32 {
    (a.x - b.x).pow(2) + (a.y - b.y).pow(2)
}

/// Returns the straight-line distance.
pub(crate) fn span(a: Coords, b: Coords) -> f64 {
    f64::from(span_squared(a, b)).sqrt()
}

/// Returns the tiles within `radius` of `centre` along both axes, row by row.
pub(crate) fn square(centre: Coords, radius: i32) -> impl Iterator<Item = Coords> {
    let row = move |dy| (-radius..=radius).map(move |dx| at(centre.x + dx, centre.y + dy));
    (-radius..=radius).flat_map(row)
}

pub(crate) fn neighbours(tile: Coords) -> [Coords; 4] {
    DIRECTIONS.map(|direction| ahead(tile, direction))
}

/// Returns the direction in which to face a tile: along the longer gap, and vertical on a tie.
pub(crate) fn towards(from: Coords, to: Coords) -> Direction {
    match (to.x - from.x, to.y - from.y) {
        (dx, dy) if dx > dy.abs() => Direction::Right,
        (dx, dy) if -dx > dy.abs() => Direction::Left,
        (_, dy) if dy < 0 => Direction::Up,
        _ => Direction::Down,
    }
}

/// Returns the steps of a walk in a straight line, `to` included. Where the line passes exactly
/// through a corner, the way back goes by the other side of it.
pub(crate) fn line(from: Coords, to: Coords) -> impl Iterator<Item = Coords> {
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    (0..distance(from, to)).scan((0, 0), move |(across, along), _| {
        match (1 + 2 * *across) * dy.abs() < (1 + 2 * *along) * dx.abs() {
            true => *across += 1,
            false => *along += 1,
        }
        Some(at(from.x + *across * dx.signum(), from.y + *along * dy.signum()))
    })
}
