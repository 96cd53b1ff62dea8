#include "collector/profile/binary.h"

#include "analysis/base/text.h"
#include "collector/profile/code_hash.h"
#include "collector/profile/debug_file.h"
#include "collector/profile/loop_table.h"

#include <algorithm>

namespace pmubench {

void Binary::EndSession::operator()(Dwfl* session) const {
    dwfl_end(session);
}

std::unique_ptr<Binary> Binary::open(const std::string& path) {
    std::unique_ptr<Binary> binary(new Binary);
    binary->session_.reset(dwfl_begin(&local_debug_files));
    Dwfl* session = binary->session_.get();
    binary->module_ = dwfl_report_elf(session, path.c_str(), path.c_str(), -1, 0, true);
    if (binary->module_ == nullptr || dwfl_report_end(session, nullptr, nullptr) != 0) {
        return nullptr;
    }
    GElf_Addr bias = 0;
    binary->elf_ = dwfl_module_getelf(binary->module_, &bias);
    binary->read_segments(bias);
    return binary->segments_.empty() ? nullptr : std::move(binary);
}

void Binary::read_segments(std::uint64_t bias) {
    GElf_Phdr header{};
    for (int index = 0; gelf_getphdr(elf_, index, &header) != nullptr; ++index) {
        if (header.p_type == PT_LOAD) {
            segments_.push_back({header.p_offset, header.p_vaddr + bias, header.p_filesz});
            end_address_ = header.p_vaddr + bias + header.p_memsz;
        }
    }
}

std::string_view Binary::build_id() const {
    return build_id_of(elf_);
}

std::uint64_t Binary::size() const {
    std::uint64_t total = 0;
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_, section)) != nullptr;) {
        GElf_Shdr header{};
        if (gelf_getshdr(section, &header) != nullptr && (header.sh_flags & SHF_ALLOC) != 0 &&
            header.sh_type != SHT_NOBITS) {
            total += header.sh_size;
        }
    }
    return total;
}

std::optional<std::uint64_t> Binary::address_of(std::uint64_t file_offset) const {
    for (const Segment& segment : segments_) {
        if (file_offset - segment.file_offset < segment.size) {
            return segment.address + (file_offset - segment.file_offset);
        }
    }
    return std::nullopt;
}

const SymbolTable& Binary::symbols() {
    return symbols_ ? *symbols_ : symbols_.emplace(module_);
}

const Symbol* Binary::symbol_at(std::uint64_t address) {
    return symbols().find(address);
}

const LineTable& Binary::lines() {
    return lines_ ? *lines_ : lines_.emplace(module_);
}

std::optional<SourceLine> Binary::line_at(std::uint64_t address) {
    return lines().find(address);
}

std::vector<std::string_view> Binary::inlined_at(std::uint64_t address) {
    const auto place = lines().unit_of(address);
    return place ? inlined_.find(*place) : std::vector<std::string_view>();
}

std::vector<InlinedCall> Binary::inlined_calls_at(std::uint64_t address) {
    const auto place = lines().unit_of(address);
    return place ? inlined_.calls_at(*place) : std::vector<InlinedCall>();
}

const Loop* Binary::loop_at(std::uint64_t address) {
    loops_ = loops_ ? loops_ : std::make_shared<LoopTable>(*this);
    return loops_->innermost_at(address);
}

std::string_view Binary::bytes_from(std::uint64_t address) const {
    std::size_t file_size = 0;
    const char* file = elf_rawfile(elf_, &file_size);
    for (const Segment& segment : segments_) {
        const std::uint64_t into = address - segment.address;
        if (into < segment.size && segment.file_offset + into < file_size) {
            return std::string_view(file, file_size).substr(segment.file_offset + into, segment.size - into);
        }
    }
    return {};
}

const FunctionCode& Binary::code_of(std::string_view symbol_name) {
    const auto [entry, is_new] = code_.try_emplace(symbol_name);
    FunctionCode& code = entry->second;
    if (!is_new) {
        return code;
    }
    GElf_Ehdr header{};
    gelf_getehdr(elf_, &header);
    const CodeSurroundings surroundings{header.e_machine, segments_.front().address,
                                        header.e_type == ET_EXEC ? end_address_ : 0, [this](std::uint64_t address) {
                                            const Symbol* target = symbol_at(address);
                                            return target != nullptr ? target->name : std::string_view();
                                        }};
    std::vector<std::string> parts;
    for (const Symbol& part : symbols().parts_of(symbol_name)) {
        code.size += part.size;
        parts.push_back(placeless_code(bytes_from(part.address).substr(0, part.size), part.address, surroundings));
    }
    std::sort(parts.begin(), parts.end()); // the linker may place them in any order
    code.hash = code_hash(join(parts, ""));
    return code;
}

} // namespace pmubench
