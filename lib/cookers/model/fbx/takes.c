/* Takes, which FBX also calls animation stacks: finds what each drives and for how long. */
#include "cookers/model/fbx/bake.h"
#include "cookers/model/fbx/layers.h"
#include "cookers/model/scene/limits.h"

#define LAYER_LIMIT 256 /* of one take */

typedef struct take_reader {
    kei_fbx_importer *importer;
    double ticks_per_second;
    const kei_fbx_curve **curves; /* by the number of their object, once they are read */

    /* Of the take whose drivers are in place: */
    const kei_fbx_object *stack;
    double start;
    double stop;
} take_reader;

/* FBX 2020 brought a coarser tick, which a file chooses in its header. */
static double ticks_per_second(const kei_fbx_file *file)
{
    const int64_t old_definition = 127;
    const kei_fbx_record *header = kei_fbx_child(&file->root, "FBXHeaderExtension");
    const kei_fbx_record *flags = kei_fbx_child(header, "OtherFlags");
    const bool chosen = kei_fbx_field(file, header, "FBXHeaderVersion").integer >= 1004 &&
                        kei_fbx_child(flags, "TCDefinition");
    const bool old = chosen ? kei_fbx_field(file, flags, "TCDefinition").integer == old_definition
                            : file->version < 8000;
    return old ? 46186158000.0 : 141120000.0;
}

/* NULL where it has no keys. */
static const kei_fbx_curve *curve_of(take_reader *reader, const kei_fbx_object *object)
{
    const kei_fbx_curve **known = &reader->curves[object->number];
    if (!*known) {
        kei_fbx_curve *curve = KEI_NEW(reader->importer->arena, kei_fbx_curve, 1);
        *curve = kei_fbx_read_curve(reader->importer->graph, object, reader->ticks_per_second);
        *known = curve;
    }
    return (*known)->key_count > 0 ? *known : NULL;
}

/* "d|Y" is the second. The one component of a plain number is named after its property. */
static int component_named(ke_bytes name)
{
    return kei_fbx_is(name, "d|Y") ? 1 : kei_fbx_is(name, "d|Z") ? 2 : 0;
}

/* `rest` is for the components of which the curve node says nothing. */
static kei_fbx_driver *read_driver(take_reader *reader, const kei_fbx_object *node,
                                   const kei_fbx_layer *layer, kei_dvec rest)
{
    kei_fbx_driver *driver = KEI_NEW(reader->importer->arena, kei_fbx_driver, 1);
    *driver = (kei_fbx_driver){ layer, .constants = rest };
    for (uint32_t i = 0; i < node->property_count; i++) {
        const kei_fbx_property *property = &node->properties[i];
        if (kei_bytes_start_with(property->name, "d|") && property->count > 0)
            driver->constants.v[component_named(property->name)] = property->numbers[0];
    }
    KEI_FBX_CHILDREN(link, node) {
        const kei_fbx_curve **curve = &driver->curves[component_named(link->property)];
        if (link->child->kind == KEI_FBX_CURVE && !*curve)
            *curve = curve_of(reader, link->child);
    }
    return driver;
}

/* A layer drives a property once. */
static void add_driver(take_reader *reader, kei_fbx_driver **list, const kei_fbx_object *node,
                       const kei_fbx_layer *layer, kei_dvec rest)
{
    for (; *list; list = &(*list)->next) {
        if ((*list)->layer == layer)
            return;
    }
    *list = read_driver(reader, node, layer, rest);
    for (int c = 0; c < 3; c++) {
        const kei_fbx_curve *curve = (*list)->curves[c];
        if (!curve)
            continue;
        reader->start = fmin(reader->start, curve->keys[0].time);
        reader->stop = fmax(reader->stop, curve->keys[curve->key_count - 1].time);
    }
}

/* Whether the curves take a property from what it is at rest. */
static bool changes(take_reader *reader, const kei_fbx_object *node, const kei_fbx_link *target)
{
    kei_fbx_importer *importer = reader->importer;
    const char *name =
        kei_arena_copy(importer->arena, target->property.data, target->property.size);
    const kei_fbx_property *rest = kei_fbx_find(importer->graph, target->parent, name);
    if (rest && rest->custom)
        return false;
    KEI_FBX_CHILDREN(link, node) {
        const kei_fbx_curve *curve =
            link->child->kind == KEI_FBX_CURVE ? curve_of(reader, link->child) : NULL;
        const double value = rest ? rest->numbers[component_named(link->property)] : 0;
        if (curve && (curve->varies ||
                      (rest && fabs(curve->keys[0].value - value) > 1e-3 * (1 + fabs(value)))))
            return true;
    }
    return false;
}

static void warn_of_property(take_reader *reader, const kei_fbx_object *node,
                             const kei_fbx_link *target)
{
    kei_fbx_importer *importer = reader->importer;
    const uint64_t key = kei_fbx_key_of("animated", target->property.data, target->property.size);
    if (kei_table_get(&importer->known, key) != KEI_ABSENT || !changes(reader, node, target))
        return;
    kei_table_add(&importer->known, key, 0);
    const kei_fbx_object *owner = target->parent;
    if (!*owner->name && owner->parents)
        owner = owner->parents->parent;
    kei_model_warning(importer->model, NULL,
                      "take \"%s\" animates the %s of \"%s\", which is left out: only transforms "
                      "and blend shapes are kept",
                      reader->stack->name, kei_fbx_string(importer->file, target->property),
                      owner->name);
}

static void bind_target(take_reader *reader, const kei_fbx_object *node, const kei_fbx_link *link,
                        kei_fbx_layer *layer)
{
    static const char *const paths[] = { "Lcl Translation", "Lcl Rotation", "Lcl Scaling" };
    kei_fbx_importer *importer = reader->importer;
    const kei_fbx_object *target = link->parent;
    const bool is_used = target->index != KE_NO_INDEX;
    for (size_t path = 0; is_used && target->kind == KEI_FBX_MODEL && path < 3; path++) {
        kei_fbx_node *moved = &importer->nodes[target->index];
        if (kei_fbx_is(link->property, paths[path])) {
            add_driver(reader, &moved->drivers[path], node, layer, moved->values[path]);
            return;
        }
    }
    kei_fbx_slider *slider = kei_fbx_find_slider(importer, link);
    if (slider) {
        add_driver(reader, &slider->driver, node, layer, (kei_dvec){ { slider->percent } });
    } else if (target->kind == KEI_FBX_LAYER && kei_fbx_is(link->property, "Weight")) {
        layer->weight = read_driver(reader, node, layer, (kei_dvec){ { layer->percent } });
    } else if (is_used || target->kind == KEI_FBX_ATTRIBUTE || target->kind == KEI_FBX_TEXTURE) {
        warn_of_property(reader, node, link);
    }
}

/* The lowest layer has only the rest below it, and replaces that whatever it says. */
static void bind_layer(take_reader *reader, const kei_fbx_object *object, bool lowest)
{
    const kei_fbx_graph *graph = reader->importer->graph;
    const double mode = kei_fbx_number(graph, object, "BlendMode", KEI_FBX_ADD);
    const bool blends = !lowest && (mode == KEI_FBX_ADD || mode == KEI_FBX_MIX);
    kei_fbx_layer *layer = KEI_NEW(reader->importer->arena, kei_fbx_layer, 1);
    *layer = (kei_fbx_layer){
        .blend = blends ? (kei_fbx_blend)mode : KEI_FBX_REPLACE,
        .composes_rotations = kei_fbx_number(graph, object, "RotationAccumulationMode", 0) == 0,
        .multiplies_scales = kei_fbx_number(graph, object, "ScaleAccumulationMode", 0) == 0,
        .percent = kei_fbx_number(graph, object, "Weight", 100),
    };
    KEI_FBX_CHILDREN(member, object) {
        if (member->child->kind != KEI_FBX_CURVE_NODE)
            continue;
        KEI_FBX_PARENTS(link, member->child) {
            if (kei_model_spend(reader->importer->model, 1, sizeof(kei_fbx_driver)) &&
                link->property.size > 0)
                bind_target(reader, member->child, link, layer);
        }
    }
}

/* Where a take states no span, that of its keys stays. Version 6 has a record for it. */
static void read_span(take_reader *reader)
{
    const kei_fbx_graph *graph = reader->importer->graph;
    const kei_fbx_file *file = &graph->file;
    double start = kei_fbx_number(graph, reader->stack, "LocalStart", 0);
    double stop = kei_fbx_number(graph, reader->stack, "LocalStop", 0);
    const kei_fbx_record *listed = kei_fbx_child(reader->stack->record, "LocalTime");
    if (listed) {
        ke_bytes values = listed->values;
        kei_fbx_value value;
        kei_fbx_next_value(file, &values, &value);
        start = value.number;
        kei_fbx_next_value(file, &values, &value);
        stop = value.number;
    }
    if (start <= stop && (start != 0 || stop != 0) && fabs(start) + fabs(stop) < 1e20) {
        reader->start = start / reader->ticks_per_second;
        reader->stop = stop / reader->ticks_per_second;
    } else if (reader->start > reader->stop) {
        reader->start = reader->stop = 0;
    }
}

static void unbind(kei_fbx_importer *importer)
{
    for (uint32_t i = 0; i < importer->node_count; i++)
        memset(importer->nodes[i].drivers, 0, sizeof importer->nodes[i].drivers);
    for (uint32_t i = 0; i < importer->slider_count; i++)
        importer->sliders[i].driver = NULL;
}

/* Puts the drivers of a take in place. False where the object is none. */
static bool bind_take(take_reader *reader, const kei_fbx_object *stack)
{
    kei_fbx_importer *importer = reader->importer;
    if (stack->kind != KEI_FBX_STACK ||
        !kei_model_spend(importer->model, importer->node_count + importer->slider_count, 16))
        return false;
    reader->stack = stack;
    reader->start = INFINITY;
    reader->stop = -INFINITY;
    unsigned count = 0;
    KEI_FBX_CHILDREN(link, stack) {
        if (link->child->kind != KEI_FBX_LAYER)
            continue;
        if (++count > LAYER_LIMIT) {
            kei_model_error(importer->model, NULL,
                            "take \"%s\" has more layers than the limit of %d", stack->name,
                            LAYER_LIMIT);
            return false;
        }
        if (kei_fbx_number(importer->graph, link->child, "Mute", 0) == 0)
            bind_layer(reader, link->child, count == 1);
    }
    read_span(reader);
    return true;
}

void kei_fbx_read_takes(kei_fbx_importer *importer)
{
    kei_model_source *model = importer->model;
    const kei_fbx_graph *graph = importer->graph;
    take_reader reader = { importer, ticks_per_second(importer->file),
                           .curves = KEI_NEW(importer->arena, const kei_fbx_curve *,
                                             graph->object_count) };
    for (uint32_t i = 0; i < graph->object_count; i++) {
        if (!bind_take(&reader, graph->objects[i]))
            continue;
        kei_fbx_find_shears(importer, reader.start, reader.stop);
        unbind(importer);
    }
    kei_fbx_finish_nodes(importer);
    for (uint32_t i = 0; i < graph->object_count; i++) {
        if (!bind_take(&reader, graph->objects[i]))
            continue;
        kei_source_animation animation = { .item.name = reader.stack->name, .baked = true };
        kei_fbx_bake(importer, reader.start, reader.stop, &animation);
        unbind(importer);
        if (animation.track_count > 0)
            kei_model_append_animation(model, animation);
    }
}
