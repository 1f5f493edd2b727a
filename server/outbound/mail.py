"""Mail by SMTP, as plain text."""

import asyncio
from email.header import Header
from email.mime.text import MIMEText
from email.utils import formatdate

import aiosmtplib

from server.outbound.deliveries import Delivery
from server.outbound.failures import Declined, Undelivered
from server.outbound.filling import one_line
from server.outbound.providers import MailAccount

_SUBJECT_LENGTH = 78
_USUAL_PORTS = {"starttls": 587, "tls": 465, "none": 25}


class Mail:
    def __init__(self, account: MailAccount, timeout_s: float) -> None:
        self._account = account
        self._domain = account.sender.partition("@")[2]
        self._timeout_s = timeout_s

    async def send(self, delivery: Delivery) -> None:
        try:
            await self._hand_over(delivery)
        except aiosmtplib.SMTPRecipientsRefused as error:
            raise _refused(error.recipients[0]) from None
        except aiosmtplib.SMTPResponseException as error:
            raise _refused(error) from None
        except TimeoutError:
            raise Undelivered("No answer in time.", retry=True) from None
        except OSError as error:
            raise Undelivered(f"The connection failed: {error}", retry=True) from None
        except aiosmtplib.SMTPException as error:
            raise Undelivered(error.message, retry=False) from None

    async def _hand_over(self, delivery: Delivery) -> None:
        account = self._account
        smtp = aiosmtplib.SMTP(
            hostname=account.host,
            port=account.port or _USUAL_PORTS[account.security],
            username=account.username,
            password=account.password,
            use_tls=account.security == "tls",
            start_tls=account.security == "starttls",
            local_hostname=self._domain,
            timeout=self._timeout_s,
        )
        is_taken = False
        try:
            async with asyncio.timeout(3 * self._timeout_s):
                await smtp.connect()
                await smtp.sendmail(account.sender, [delivery.address], self._letter(delivery))
                is_taken = True
                await smtp.quit()
        except (aiosmtplib.SMTPException, OSError):
            # A botched goodbye must not send the letter a second time.
            if not is_taken:
                raise
        finally:
            smtp.close()

    def _letter(self, delivery: Delivery) -> bytes:
        letter = MIMEText(delivery.text, "plain", "utf-8")
        # Always encoded, or text that looks like an encoded word would be decoded as one.
        subject = Header(one_line(delivery.text, _SUBJECT_LENGTH), "utf-8", header_name="Subject")
        letter["Subject"] = subject.encode()
        letter["From"] = self._account.sender
        letter["To"] = delivery.address
        letter["Date"] = formatdate(usegmt=True)
        letter["Message-ID"] = f"<{delivery.id}@{self._domain}>"
        letter["Content-Language"] = delivery.language
        letter["Auto-Submitted"] = "auto-generated"
        return letter.as_bytes()


def _refused(reply: aiosmtplib.SMTPResponseException) -> Undelivered:
    # 421 is a server that is going down. Any other code is about this letter.
    kind = Undelivered if reply.code == 421 else Declined
    return kind(f"{reply.code}: {reply.message}", retry=reply.code < 500)
