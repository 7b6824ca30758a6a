/* Precedence climbing over Python's grammar. Every function returns NULL once the error is filled. */
#include "base/expression/function.h"
#include "base/expression/token.h"

#include <string.h>

typedef struct {
    SwtToken token;
    SwtArena *arena;
    SwtExpressionError *error;
    unsigned nesting;
} Parser;

static SwtNode *parse_expression(Parser *parser);
static SwtNode *parse_level(Parser *parser, SwtLevel level);

static void advance(Parser *parser)
{
    parser->token = swt_token_next(&parser->token, parser->arena, parser->error);
}

static bool at(const Parser *parser, const char *symbol)
{
    return swt_token_is(&parser->token, symbol);
}

static bool accept(Parser *parser, const char *symbol)
{
    bool found = at(parser, symbol);
    if (found)
        advance(parser);
    return found;
}

static SwtNode *expected(Parser *parser, const char *wanted)
{
    enum { MOST_SHOWN = 40 };
    const SwtToken *token = &parser->token;
    if (token->kind == SWT_TOKEN_END)
        swt_describe(parser->error, token->column, "expected %s, but the expression ends", wanted);
    else if (token->kind != SWT_TOKEN_BAD)
        swt_describe(parser->error, token->column, "expected %s, not '%.*s'", wanted,
                     token->length < MOST_SHOWN ? (int)token->length : MOST_SHOWN, token->start);
    return NULL;
}

static void *allocated(Parser *parser, void *memory)
{
    if (!memory)
        swt_describe(parser->error, parser->token.column, "out of memory");
    return memory;
}

static SwtNode *new_node(Parser *parser, SwtNodeKind kind)
{
    SwtNode *node = allocated(parser, swt_arena_allocate(parser->arena, sizeof *node));
    if (node)
        *node = (SwtNode){.kind = kind, .column = parser->token.column};
    return node;
}

/* A node at the current token, which is passed. */
static SwtNode *take_node(Parser *parser, SwtNodeKind kind)
{
    SwtNode *node = new_node(parser, kind);
    advance(parser);
    return node;
}

/* Returns `node` with one more child. The array doubles whenever its length is a power of two. */
static SwtNode *adopt(Parser *parser, SwtNode *node, SwtNode *child)
{
    if (!node || !child)
        return NULL;
    if (child->depth >= SWT_MOST_DEPTH) {
        swt_describe(parser->error, node->column, "more than %d operators follow one another",
                     SWT_MOST_DEPTH);
        return NULL;
    }
    size_t count = node->child_count;
    if (count != 1 && (count & (count - 1)) == 0) {
        SwtNode **children =
            allocated(parser, swt_arena_allocate(parser->arena, (count ? 2 * count : 2) * sizeof *children));
        if (!children)
            return NULL;
        node->children = count ? memcpy(children, node->children, count * sizeof *children) : children;
    }
    node->children[node->child_count++] = child;
    if (node->depth <= child->depth)
        node->depth = child->depth + 1;
    return node;
}

static SwtNode *take_name(Parser *parser, SwtNodeKind kind)
{
    if (parser->token.kind != SWT_TOKEN_NAME)
        return expected(parser, "a name");
    const char *name =
        allocated(parser, swt_arena_text(parser->arena, parser->token.start, parser->token.length));
    SwtNode *node = name ? take_node(parser, kind) : NULL;
    if (node)
        node->name = name;
    return node;
}

static SwtNode *parse_loop(Parser *parser)
{
    SwtNode *loop = take_name(parser, SWT_NODE_FOR);
    if (!loop)
        return NULL;
    return accept(parser, "in") ? adopt(parser, loop, parse_level(parser, SWT_LEVEL_OR))
                                : expected(parser, "'in'");
}

static SwtNode *parse_comprehension(Parser *parser, SwtNode *element)
{
    SwtNode *node = adopt(parser, new_node(parser, SWT_NODE_COMPREHENSION), element);
    while (node) {
        if (accept(parser, "for"))
            node = adopt(parser, node, parse_loop(parser));
        else if (accept(parser, "if"))
            node = adopt(parser, node, parse_level(parser, SWT_LEVEL_OR));
        else
            break;
    }
    return node;
}

/* Reads `first`'s fellow items into `node`. `close` is the bracket that ends them, and is not passed. */
static SwtNode *parse_items(Parser *parser, SwtNode *node, SwtNode *first, const char *close)
{
    node = adopt(parser, node, first);
    while (node && accept(parser, ",") && !at(parser, close))
        node = adopt(parser, node, parse_expression(parser));
    return node;
}

static SwtNode *closed(Parser *parser, SwtNode *node, const char *close)
{
    return !node || accept(parser, close) ? node : expected(parser, close[0] == ')' ? "')'" : "']'");
}

/* A list, a tuple, a comprehension, or an expression in round brackets. */
static SwtNode *parse_brackets(Parser *parser, const char *close)
{
    SwtNode *list = take_node(parser, SWT_NODE_LIST);
    if (!list || accept(parser, close))
        return list;
    SwtNode *first = parse_expression(parser);
    if (first && at(parser, "for"))
        return closed(parser, parse_comprehension(parser, first), close);
    bool is_group = close[0] == ')' && !at(parser, ",");
    return closed(parser, is_group ? first : parse_items(parser, list, first, close), close);
}

static SwtNode *parse_arguments(Parser *parser, SwtNode *call)
{
    if (accept(parser, ")"))
        return call;
    SwtNode *first = parse_expression(parser);
    if (!first || !at(parser, "for"))
        return closed(parser, parse_items(parser, call, first, ")"), ")");
    SwtNode *generator = parse_comprehension(parser, first);
    if (generator && strcmp(call->name, "all") == 0)
        generator->stop = SWT_STOP_AT_FALSE;
    if (generator && strcmp(call->name, "any") == 0)
        generator->stop = SWT_STOP_AT_TRUE;
    return closed(parser, adopt(parser, call, generator), ")");
}

static SwtNode *parse_atom(Parser *parser)
{
    if (at(parser, "(") || at(parser, "["))
        return parse_brackets(parser, at(parser, "(") ? ")" : "]");
    if (parser->token.kind == SWT_TOKEN_LITERAL) {
        SwtOperand literal = parser->token.literal;
        SwtNode *node = take_node(parser, SWT_NODE_CONSTANT);
        if (node)
            node->constant = literal;
        return node;
    }
    if (parser->token.kind != SWT_TOKEN_NAME)
        return expected(parser, "a value");
    SwtNode *node = take_name(parser, SWT_NODE_VARIABLE);
    if (!node || !accept(parser, "("))
        return node;
    node->kind = SWT_NODE_CALL;
    return parse_arguments(parser, node);
}

static SwtNode *parse_operand(Parser *parser, SwtLevel level)
{
    bool is_not = level <= SWT_LEVEL_NOT && at(parser, "not");
    if (is_not || at(parser, "-") || at(parser, "+") || at(parser, "~")) {
        SwtNode *node = take_node(parser, is_not            ? SWT_NODE_NOT
                                          : at(parser, "-") ? SWT_NODE_NEGATE
                                          : at(parser, "+") ? SWT_NODE_PLUS
                                                            : SWT_NODE_INVERT);
        return adopt(parser, node, parse_level(parser, is_not ? SWT_LEVEL_NOT : SWT_LEVEL_SIGN));
    }
    SwtNode *node = parse_atom(parser);
    while (node && at(parser, "[")) {
        node = adopt(parser, take_node(parser, SWT_NODE_SUBSCRIPT), node);
        node = node ? closed(parser, adopt(parser, node, parse_expression(parser)), "]") : NULL;
    }
    return node;
}

/* The binary operator at the current token, with `left` and what follows it. */
static SwtNode *parse_binary(Parser *parser, SwtNode *left)
{
    const SwtOperator *binary = parser->token.binary;
    SwtNode *node = adopt(parser, take_node(parser, binary->kind), left);
    if (!node)
        return NULL;
    if (binary->kind == SWT_NODE_NOT_IN && !accept(parser, "in"))
        return expected(parser, "'in' after 'not'");
    return adopt(parser, node,
                 parse_level(parser, binary->kind == SWT_NODE_POWER ? SWT_LEVEL_SIGN : binary->level + 1));
}

static bool at_comparison(const Parser *parser)
{
    return parser->token.binary && parser->token.binary->level == SWT_LEVEL_COMPARISON;
}

static SwtNode *parse_comparisons(Parser *parser, SwtNode *left)
{
    SwtNode *link = parse_binary(parser, left);
    if (!link || !at_comparison(parser))
        return link;
    SwtNode *chain = adopt(parser, adopt(parser, new_node(parser, SWT_NODE_CHAIN), left), link->children[1]);
    SwtNode *links = adopt(parser, new_node(parser, SWT_NODE_LIST), link);
    while (chain && links && at_comparison(parser)) {
        link = parse_binary(parser, link->children[1]);
        if (!link)
            return NULL;
        links = adopt(parser, links, link);
        chain = adopt(parser, chain, link->children[1]);
    }
    if (!chain || !links)
        return NULL;
    chain->links = links;
    return chain;
}

static bool descend(Parser *parser)
{
    /* A bracket takes two descents, and an operator inside it a third. */
    if (++parser->nesting > 3 * SWT_MOST_NESTING)
        swt_describe(parser->error, parser->token.column, "the expression is nested more than %d deep",
                     SWT_MOST_NESTING);
    return parser->nesting <= 3 * SWT_MOST_NESTING;
}

/* Reads operators that bind at least as tightly as `level`. */
static SwtNode *parse_level(Parser *parser, SwtLevel level)
{
    SwtNode *node = descend(parser) ? parse_operand(parser, level) : NULL;
    while (node && parser->token.binary && parser->token.binary->level >= level)
        node = at_comparison(parser) ? parse_comparisons(parser, node) : parse_binary(parser, node);
    parser->nesting--;
    return node;
}

static SwtNode *parse_conditional(Parser *parser, SwtNode *value)
{
    SwtNode *node = take_node(parser, SWT_NODE_CONDITIONAL);
    node = adopt(parser, adopt(parser, node, parse_level(parser, SWT_LEVEL_OR)), value);
    if (!node)
        return NULL;
    return accept(parser, "else") ? adopt(parser, node, parse_expression(parser))
                                  : expected(parser, "'else'");
}

static SwtNode *parse_expression(Parser *parser)
{
    SwtNode *node = descend(parser) ? parse_level(parser, SWT_LEVEL_OR) : NULL;
    if (node && at(parser, "if"))
        node = parse_conditional(parser, node);
    parser->nesting--;
    return node;
}

SwtNode *swt_parse_tree(const char *text, SwtArena *arena, SwtExpressionError *error)
{
    Parser parser = {.token = {.start = text, .column = 1}, .arena = arena, .error = error};
    advance(&parser);
    SwtNode *node = parse_expression(&parser);
    if (node && at(&parser, ","))
        node = parse_items(&parser, new_node(&parser, SWT_NODE_LIST), node, "");
    return !node || parser.token.kind == SWT_TOKEN_END ? node : expected(&parser, "an operator");
}
