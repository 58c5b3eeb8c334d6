// A cell is one node in one tile, as two words.
//
// While counting: the backdrop's change above the traits of its lines, and the number of pieces.
// After the scan: the window, IS_SIMPLE and the backdrop; and the offset of the next piece to store.
//
// A chain of lines that never turns back along one of the axes cannot cross itself. If it is alone
// in the tile, or is a stroke's two sides, there are only two windings and the area is exact.

const BACKDROP_SHIFT = 16u;
const IS_SIMPLE = 1u << 16u;
const WINDOW_SHIFT = 17u;

// Traits: a fill's outline or a stroke's left side enters the tile; a right side does.
const LEFT_SIDE = 1u;
const RIGHT_SIDE = 2u;
const SIDES = LEFT_SIDE | RIGHT_SIDE;
// A side enters twice, or there is a corner, a cap or a fold.
const TANGLED = 4u;
// The ways that the path goes.
const GOES_LEFT = 8u;
const GOES_RIGHT = 16u;
const GOES_UP = 32u;
const GOES_DOWN = 64u;
const ALONG_PATH = GOES_LEFT | GOES_RIGHT | GOES_UP | GOES_DOWN;

fn is_simple(traits: u32) -> bool {
    let turns_back = (vec2u(~traits) & vec2u(GOES_LEFT | GOES_RIGHT, GOES_UP | GOES_DOWN)) == vec2u();
    return (traits & TANGLED) == 0u && !all(turns_back);
}
