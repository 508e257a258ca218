#include "formats/kernel/cubin.h"

#ifdef __APPLE__
// macOS has no <elf.h>, and no CUDA tools that could list a cubin.
bool cubin_detect(const char *bytes, size_t length)
{
    return (void)bytes, (void)length, false;
}

uint64_t cubin_find_symbol(const char *bytes, size_t length, const char *name)
{
    return (void)bytes, (void)length, (void)name, 0;
}

bool cubin_find_code(const char *bytes, size_t length, const char *kernel, CubinCode *code)
{
    return (void)bytes, (void)length, (void)kernel, (void)code, false;
}

bool cubin_replace_code(Buffer *cubin, const char *kernel, const void *code, size_t size, unsigned registers)
{
    return (void)cubin, (void)kernel, (void)code, (void)size, (void)registers, false;
}

void cubin_list_variables(const char *bytes, size_t length, Notes *names)
{
    (void)bytes, (void)length, (void)names;
}
#else
#include "base/text.h"

#include <elf.h>
#include <string.h>

// Copies an entry out of a table, as the file promises no alignment. False if it is not all in the file.
static bool read_entry(const char *bytes, size_t length, uint64_t table, uint64_t index, void *entry,
                       size_t size)
{
    return table <= length && index < (length - table) / size &&
           memcpy(entry, bytes + table + index * size, size);
}

bool cubin_detect(const char *bytes, size_t length)
{
    Elf64_Ehdr header;
    return read_entry(bytes, length, 0, 0, &header, sizeof header) &&
           memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_machine == EM_CUDA;
}

typedef struct {
    const char *bytes;
    size_t length;
    Elf64_Ehdr header;
    Elf64_Shdr symbols;
} ElfFile;

static bool read_section(const ElfFile *elf, size_t index, Elf64_Shdr *section)
{
    return index < elf->header.e_shnum &&
           read_entry(elf->bytes, elf->length, elf->header.e_shoff, index, section, sizeof *section);
}

static bool read_symbol(const ElfFile *elf, uint64_t index, Elf64_Sym *symbol)
{
    return index < elf->symbols.sh_size / sizeof *symbol &&
           read_entry(elf->bytes, elf->length, elf->symbols.sh_offset, index, symbol, sizeof *symbol);
}

// "" if it is not all in the file.
static const char *name_in(const ElfFile *elf, size_t table, uint64_t offset)
{
    Elf64_Shdr names;
    uint64_t at = read_section(elf, table, &names) ? names.sh_offset + offset : UINT64_MAX;
    return at < elf->length && memchr(elf->bytes + at, '\0', elf->length - at) ? elf->bytes + at : "";
}

// Without a table of symbols it has none.
static ElfFile elf_open(const char *bytes, size_t length)
{
    ElfFile elf = {.bytes = bytes, .length = length};
    Elf64_Shdr section;
    read_entry(bytes, length, 0, 0, &elf.header, sizeof elf.header);
    for (size_t i = 0; !elf.symbols.sh_size && read_section(&elf, i, &section); i++)
        if (section.sh_type == SHT_SYMTAB)
            elf.symbols = section;
    return elf;
}

static uint64_t find_symbol(const ElfFile *elf, const char *name, Elf64_Sym *symbol)
{
    for (uint64_t index = 1; read_symbol(elf, index, symbol); index++)
        if (strcmp(name_in(elf, elf->symbols.sh_link, symbol->st_name), name) == 0)
            return index;
    return 0;
}

uint64_t cubin_find_symbol(const char *bytes, size_t length, const char *name)
{
    ElfFile elf = elf_open(bytes, length);
    return find_symbol(&elf, name, &(Elf64_Sym){0});
}

static bool is_in_file(const ElfFile *elf, const Elf64_Shdr *section)
{
    return section->sh_offset <= elf->length && section->sh_size <= elf->length - section->sh_offset;
}

bool cubin_find_code(const char *bytes, size_t length, const char *kernel, CubinCode *code)
{
    ElfFile elf = elf_open(bytes, length);
    Elf64_Sym symbol;
    Elf64_Shdr section;
    if (!find_symbol(&elf, kernel, &symbol) || !read_section(&elf, symbol.st_shndx, &section) ||
        !is_in_file(&elf, &section))
        return false;
    *code = (CubinCode){section.sh_offset, section.sh_size, false};
    for (size_t i = 0; read_section(&elf, i, &section); i++)
        code->is_relocated |= (section.sh_type == SHT_REL || section.sh_type == SHT_RELA) &&
                              section.sh_info == symbol.st_shndx && section.sh_size;
    return true;
}

// .nv.info is a list of attributes: a format, a kind, and a size or a value. Returns where the count lies, or
// 0.
static size_t find_register_count(const ElfFile *elf, uint64_t symbol)
{
    enum { WITH_SIZE = 4, REGISTER_COUNT = 0x2f };
    struct {
        uint8_t format, kind;
        uint16_t size;
        uint32_t symbol;
    } attribute;
    Elf64_Shdr section;
    for (size_t i = 0; read_section(elf, i, &section); i++) {
        if (strcmp(name_in(elf, elf->header.e_shstrndx, section.sh_name), ".nv.info") != 0 ||
            !is_in_file(elf, &section))
            continue;
        for (size_t at = 0; at + sizeof attribute + sizeof(uint32_t) <= section.sh_size;
             at += 4U + (attribute.format == WITH_SIZE ? attribute.size : 0U)) {
            memcpy(&attribute, elf->bytes + section.sh_offset + at, sizeof attribute);
            if (attribute.format == WITH_SIZE && attribute.kind == REGISTER_COUNT &&
                attribute.symbol == symbol)
                return section.sh_offset + at + sizeof attribute;
        }
    }
    return 0;
}

// In the file as it still is, makes each offset what it will be once the code at `start` has grown.
static void make_room(const ElfFile *elf, char *bytes, size_t start, size_t growth)
{
    Elf64_Ehdr header = elf->header;
    Elf64_Shdr section;
    Elf64_Phdr segment;
    for (size_t i = 0; read_section(elf, i, &section); i++) {
        section.sh_offset += section.sh_offset > start ? growth : 0;
        memcpy(bytes + header.e_shoff + i * sizeof section, &section, sizeof section);
    }
    for (size_t i = 0;
         i < header.e_phnum && read_entry(bytes, elf->length, header.e_phoff, i, &segment, sizeof segment);
         i++) {
        size_t gain = start - segment.p_offset < segment.p_filesz ? growth : 0;
        segment.p_filesz += gain;
        segment.p_memsz += gain;
        segment.p_offset += segment.p_offset > start ? growth : 0;
        memcpy(bytes + header.e_phoff + i * sizeof segment, &segment, sizeof segment);
    }
    header.e_shoff += header.e_shoff > start ? growth : 0;
    header.e_phoff += header.e_phoff > start ? growth : 0;
    memcpy(bytes, &header, sizeof header);
}

bool cubin_replace_code(Buffer *cubin, const char *kernel, const void *code, size_t size, unsigned registers)
{
    enum { REGISTERS_SHIFT = 24 }; // before sm_90, the section's header has the count too
    ElfFile elf = elf_open(cubin->data, cubin->length);
    Elf64_Sym symbol;
    Elf64_Shdr section;
    uint64_t index = find_symbol(&elf, kernel, &symbol);
    size_t count_at = index ? find_register_count(&elf, index) : 0;
    if (!count_at || !read_section(&elf, symbol.st_shndx, &section) || !is_in_file(&elf, &section) ||
        size < section.sh_size)
        return false;
    size_t start = section.sh_offset, end = start + section.sh_size;
    symbol.st_size = section.sh_size = size;
    if (section.sh_info >> REGISTERS_SHIFT)
        section.sh_info = (section.sh_info & ((1U << REGISTERS_SHIFT) - 1)) | registers << REGISTERS_SHIFT;
    memcpy(cubin->data + count_at, &registers, sizeof registers);
    memcpy(cubin->data + elf.symbols.sh_offset + index * sizeof symbol, &symbol, sizeof symbol);
    memcpy(cubin->data + elf.header.e_shoff + symbol.st_shndx * sizeof section, &section, sizeof section);
    make_room(&elf, cubin->data, start, size - (end - start));
    Buffer grown = {0};
    buffer_append(&grown, cubin->data, start);
    buffer_append(&grown, code, size);
    buffer_append(&grown, cubin->data + end, cubin->length - end);
    buffer_free(cubin);
    *cubin = grown;
    return true;
}

void cubin_list_variables(const char *bytes, size_t length, Notes *names)
{
    ElfFile elf = elf_open(bytes, length);
    Elf64_Sym symbol;
    Elf64_Shdr section;
    for (uint64_t index = 1; read_symbol(&elf, index, &symbol); index++) {
        const char *name = name_in(&elf, elf.symbols.sh_link, symbol.st_name);
        const char *home = read_section(&elf, symbol.st_shndx, &section)
                               ? name_in(&elf, elf.header.e_shstrndx, section.sh_name)
                               : "";
        if (symbol.st_size && *name != '$' &&
            (text_starts(home, ".nv.global") || text_same(home, ".nv.constant3")))
            notes_append(names, text_copy(name));
    }
}
#endif
